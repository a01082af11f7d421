"""The command that tries a config's models before a run."""

import click

from terra_site.cli.options import trust_option
from terra_site.cli.output import show
from terra_site.errors import TerraError


@click.command()
@click.argument("config", metavar="CONFIG|PRESET")
@trust_option
def doctor(config: str, trust: bool) -> None:
    """Make one tiny call to each model of a config or a study, and print what works."""
    from terra_site.runner.plan import find_config
    from terra_site.runner.preflight.doctor import check_models, report
    from terra_site.runner.trust import check_config_trusted
    from terra_site.studies.design import read_study

    # A plain config is a study of one run.
    plans = read_study(config, id="doctor").plans.values()
    if not trust:
        groups = [group for plan in plans for group in plan.config.groups]
        check_config_trusted(find_config(config), groups)
    checkups = check_models(plans)
    show("\n\n".join(map(report, checkups)))
    if failed := sum(bool(checkup.problems) for checkup in checkups):
        raise TerraError(f"Not ready to run: {failed} of {len(checkups)} checks failed.")


COMMANDS = [doctor]
