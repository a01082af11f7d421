import pytest

from tests.support.judges import by_keyword
from tests.support.providers import MockProviders


@pytest.fixture
def server():
    with MockProviders(by_keyword("never")) as server:
        yield server
