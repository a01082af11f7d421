"""The built-in scenarios. Each is one folder, which holds as many of these as it needs:

- `events.py`: its kinds of event and its facts, which are all that writing and reading share.
- `world/`: its rules, prompts and presets. `world/scenario.py` declares `SCENARIO`.
- `findings/`: its measures and episode finders.
- `pages/`: its pages, whose templates are in `site_templates/NAME/`.
- `importers/`: readers of other people's logs of such a world.

`common/` holds what they share, and `declared/` is `scenario: world`.
Nothing outside this package imports a scenario: the registry finds them.
"""
