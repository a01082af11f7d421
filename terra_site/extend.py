"""All that an extension needs. These names keep working in every later release."""

from terra_site.analysis.episode import Chances, Episode, Finder
from terra_site.analysis.measure import Measure, Value, ratio_measure
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.tally import Tally
from terra_site.bundle import Agent, Event, Kind, Place
from terra_site.bundle.facts import Facts, facts_of, stored_facts
from terra_site.bundle.writer import BundleWriter
from terra_site.engine.actions import Action, Form
from terra_site.engine.config import RunConfig
from terra_site.engine.protocols import Decision, Draft, Mind, Seat, Turn, World
from terra_site.engine.randomness import seeded
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.errors import BadInput
from terra_site.gateway.requests import Request
from terra_site.importers.importer import ForeignRun, Importer
from terra_site.minds.prompts import Prompts, packaged_prompts
from terra_site.minds.stateless import Remark, StatelessMind
from terra_site.scenarios.common.acting import Refused
from terra_site.scenarios.town.world.toolbox import Act, Family
from terra_site.site.section import File, Page, Panel, Section
from terra_site.site.views import Link, RunView, SiteView

__all__ = [
    "Act",
    "Action",
    "Agent",
    "BadInput",
    "BundleWriter",
    "Chances",
    "Decision",
    "Draft",
    "Episode",
    "Event",
    "Facts",
    "Family",
    "File",
    "Finder",
    "ForeignRun",
    "Form",
    "Importer",
    "Inputs",
    "Kind",
    "Link",
    "Measure",
    "Mind",
    "Page",
    "Panel",
    "Place",
    "Prompts",
    "Refused",
    "Remark",
    "Request",
    "Run",
    "RunConfig",
    "RunView",
    "Scenario",
    "Seat",
    "Section",
    "SiteView",
    "Stage",
    "StatelessMind",
    "Tally",
    "Turn",
    "Value",
    "World",
    "facts_of",
    "once_per_run",
    "packaged_prompts",
    "ratio_measure",
    "seeded",
    "stored_facts",
]
