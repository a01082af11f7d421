"""On a disk that is really full, the manifest does not fit either."""

import resource

import pytest

import terra_site
from terra_site.runner.execute import execute
from tests.support.runs import write_config


def test_a_run_pauses_even_if_nothing_more_can_be_written(project):
    config, limits = write_config(project, steps=8), resource.getrlimit(resource.RLIMIT_FSIZE)
    whole = terra_site.run(config, id="whole")

    def fill_the_disk(progress):
        if progress.steps == 3:
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))

    try:
        with pytest.raises(terra_site.Paused, match=r"(?s)disk is full.*terra resume cut"):
            terra_site.run(config, id="cut", watch=fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(execute(whole.path.with_name("cut")).events()) == list(whole.events())
