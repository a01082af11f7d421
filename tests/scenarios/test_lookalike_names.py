import pytest
import yaml

import terra_site
from terra_site.runner.plan import read_plan
from terra_site.runner.replay import replay
from tests.support.runs import write_config

NAMES = ["Агент 1", "Житель 1", "Гость 1-2", "José", "Jose", "JOSE"]
PLACES = ["Дом 1", "Склад 1", "The Mill", "Mill", "Café", "Cafe"]


def config_with(folder, names):
    people = [
        {"name": name, "home": home, "ties": {friend: "your friend"}}
        for name, home, friend in zip(names, PLACES, reversed(names), strict=True)
    ]
    places = [
        {"name": name, "x": n, "y": 0, "home": True, "store": n == 1}
        for n, name in enumerate(PLACES)
    ]
    for file, entries in (("people.yml", people), ("places.yml", places)):
        (folder / file).write_text(yaml.safe_dump(entries))
    return write_config(folder, personas="people.yml", places="places.yml", steps=12)


def test_people_and_places_whose_names_give_one_id_all_live(tmp_path):
    config = config_with(tmp_path, NAMES)
    village = read_plan(config).stage().world.state
    for name, home, friend in zip(NAMES, PLACES, reversed(NAMES), strict=True):
        villager = village.people[village.directory.find(name)]
        assert (villager.name, village.map[villager.home].name) == (name, home)
        assert villager.ties == {friend: "your friend"}
    bundle = terra_site.run(config, runs=tmp_path)
    assert [a.id for a in bundle.manifest.cast] == ["1", "1-3", "1-2", "jose", "jose-2", "jose-3"]
    assert replay(bundle).steps == 12


def test_the_same_name_twice_is_refused(tmp_path):
    with pytest.raises(terra_site.BadInput, match="an earlier entry has this name"):
        read_plan(config_with(tmp_path, [*NAMES[:5], NAMES[0]]))
