"""The stylesheet that gives each of the site's labs its colour and shape."""

from collections.abc import Iterator

from terra_site.site.rendering.labs import lab_styles
from terra_site.site.rendering.templates import PACKAGED, environment
from terra_site.site.section import File, Section
from terra_site.site.views import SiteView


def _stylesheet(site: SiteView) -> Iterator[File]:
    labs = [player.lab for player in site.players if player.lab]
    template = environment((PACKAGED,), site.cache.version).get_template("labs.css")
    yield File("assets/labs.css", template.render(styles=lab_styles(labs)).encode())


SECTION = Section(name="colours", site_pages=_stylesheet)
