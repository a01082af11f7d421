import pytest
from click.testing import CliRunner

from terra_site.cli import main
from tests.support.judges import by_keyword
from tests.support.providers import MockProviders


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(project):
    """The command in this process, which has LiteLLM loaded. It must exit with `code`."""

    def run(*arguments, code=0, keys=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), keys, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def server():
    with MockProviders(by_keyword("never")) as server:
        yield server
