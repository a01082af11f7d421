"""`terra deploy`: push the built site, and nothing else, to a branch of a Git remote.

The branch gets one commit with no parent, so what is withheld today is in none of its history.
That replaces the branch, so what it holds is looked at first.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from terra_site.bundle.verify import run_folders
from terra_site.errors import BadInput, TerraError, suggest
from terra_site.site.build import CACHE_FOLDER
from terra_site.site.building.output import LISTING, files_under, listed_in
from terra_site.site.publishing import (
    FILE_NAME,
    Publishing,
    could_be_publishing,
    read_publishing,
)
from terra_site.site.withholding.contents import as_text
from terra_site.site.withholding.rules import Redactor

GITHUB_FILE_LIMIT = 100 * 2**20

_DOMAIN = "CNAME"
_OF_ANY_SITE = {LISTING, _DOMAIN, ".nojekyll"}
_SUBJECT = "Publish the site"
_DRAFT_BRANCH = "terra-deploy-in-progress"
_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=\w)\?[\w-]+=[^\s']*")


@dataclass(frozen=True)
class _Tip:
    """The last commit of the remote's branch. It is empty if there is no such branch."""

    commit: str = ""
    files: frozenset[str] = frozenset()
    built: frozenset[str] = frozenset()
    """Those of its files that a build made."""


def deploy(
    build: Callable[[], object],
    runs: Path,
    out: Path,
    remote: str,
    branch: str,
    force: bool,
    warn: Callable[[str], None],
) -> str:
    """Call `build`, which fills `out`, and push that. Gives the commit."""
    _check_destination(remote, branch)
    publishing, _ = read_publishing(Path())
    tip = _fetch_tip(remote, branch)
    last_pushed = out.resolve().parent / CACHE_FOLDER / out.resolve().name / "deployed"
    if not force:
        _check_only_a_site(tip, f"{remote}/{branch}")
        ours = last_pushed.read_text() if last_pushed.exists() else None
        _check_is_up_to_date(tip, ours, runs, publishing)
    build()
    for warning in (*_file_warnings(out), *_repository_warnings(runs, publishing)):
        warn(warning)
    commit = _commit(out, tip, publishing)
    # With a lease, a push that somebody made since the branch was looked at is not lost.
    lease = f"--force-with-lease=refs/heads/{branch}:{tip.commit}"
    _git("push", lease, "--no-follow-tags", "--", remote, f"{commit}:refs/heads/{branch}")
    last_pushed.write_text(commit)
    return commit


def _check_destination(remote: str, branch: str) -> None:
    if not shutil.which("git"):
        raise TerraError("Deploying needs Git, which is not installed.")
    if _run("git", "rev-parse").returncode:
        raise BadInput(
            "Git finds no repository here that it can use. "
            f"Start one with: git init && git remote add {_shown(remote)} ADDRESS"
        )
    if remote not in (known := _git("remote").split()):
        raise BadInput(
            f"This repository has no remote '{_shown(remote)}'. {suggest(remote, known)} "
            "To add one: git remote add NAME ADDRESS"
        )
    ref = f"refs/heads/{branch}"
    if branch.startswith(("-", "refs/")) or _run("git", "check-ref-format", ref).returncode:
        raise BadInput(f"--branch: '{branch}' cannot be the name of a branch.")
    holds_work = _exists(ref) and not _exists(f"{ref}:{LISTING}") and _shares_history(ref)
    if holds_work or branch == _git("branch", "--show-current").strip():
        raise BadInput(
            f"The branch '{branch}' holds your own work, which the site would replace. "
            "Choose another --branch."
        )


def _fetch_tip(remote: str, branch: str) -> _Tip:
    ref = f"refs/heads/{branch}"
    heads = (line.split("\t") for line in _git("ls-remote", "--", remote, ref).splitlines())
    if not (commit := next((commit for commit, name in heads if name == ref), None)):
        return _Tip()
    if not _exists(commit):
        _git("fetch", "--no-tags", "--", remote, ref)
    files = frozenset(_git("ls-tree", "-rz", "--name-only", "--full-tree", commit).split("\0")[:-1])
    built = _git("cat-file", "blob", f"{commit}:{LISTING}").splitlines() if LISTING in files else ()
    return _Tip(commit, files, frozenset(built))


def _check_only_a_site(tip: _Tip, name: str) -> None:
    moved = files_under(Path("docs")).keys() if tip.built else set()
    if others := tip.files - tip.built - _OF_ANY_SITE - moved:
        raise BadInput(
            f"{name} holds files that Terra did not build, which would be lost: {_few(others)}. "
            "Choose another --branch, or put them in docs/, or add --force to remove them."
        )


def _check_is_up_to_date(tip: _Tip, ours: str | None, runs: Path, publishing: Publishing) -> None:
    """A clone has neither the runs nor `publish.yml`, and another copy may have older ones."""
    if not tip.commit:
        return
    last = _git("log", "-1", f"--grep=^{_SUBJECT}$", "--format=%H%n%b", tip.commit, "--")
    here = {path.name for path in run_folders(runs)}
    has_choices = any(map(could_be_publishing, Path().iterdir()))
    if here and has_choices and last.partition("\n")[0] == ours:
        return
    live = {match[1] for file in tip.built if (match := re.match(r"runs/([^/]+)/", file))}
    if missing := live - here:
        raise BadInput(
            f"The published site has runs that {runs} lacks: {_few(missing)}. Copy them from "
            "where it was last deployed, or add --force to take them off the site."
        )
    now, before = _withheld(publishing), re.findall(r"^(\w+): (\d+)$", last, re.MULTILINE)
    if fewer := [key for key, count in before if now.get(key, 0) < int(count)]:
        raise BadInput(
            f"The published site withholds more than this {FILE_NAME} does, under: {_few(fewer)}. "
            "Copy that file from where the site was last deployed, or add --force to publish more."
        )


def _withheld(publishing: Publishing) -> dict[str, int]:
    """Only counts go into the commit, since a short secret can be guessed from its hash."""
    return {
        "exclude": len(publishing.exclude),
        "redact": len(publishing.redact),
        "reasoning": int(not publishing.reasoning),
        "model_inputs": int(not publishing.model_inputs),
    }


def _file_warnings(out: Path) -> Iterator[str]:
    built = listed_in(out)
    unbuilt = files_under(out).keys() - built - _OF_ANY_SITE
    if others := [address for address in unbuilt if not address.startswith(".")]:
        yield f"Terra did not build these in {out}, so they are not pushed: {_few(others)}."
    for address in built:
        if (size := (out / address).stat().st_size) > GITHUB_FILE_LIMIT:
            advice = f" In {FILE_NAME}, set 'downloads: false'." * address.startswith("runs/")
            yield (
                f"{out / address} takes {size / 2**20:,.1f} MiB, and GitHub refuses a file of "
                f"over 100 MiB.{advice}"
            )


def _repository_warnings(runs: Path, publishing: Publishing) -> Iterator[str]:
    """The other branches are the owner's to push, and may give away what the site withholds."""
    if not any(_withheld(publishing).values()):
        return
    redactor, archive = Redactor(publishing.redact), runs.resolve()

    def gives_away(path: Path) -> bool:
        if could_be_publishing(path) or path.resolve().is_relative_to(archive):
            return True
        return path.is_file() and bool(redactor.spans(as_text(path.read_bytes()) or ""))

    tracked = _git("ls-files", "-z").split("\0")[:-1]
    if telling := [name for name in tracked if gives_away(Path(name))]:
        yield (
            f"Git tracks files that hold what the site withholds: {_few(telling)}. "
            "Whoever can read the repository can read them."
        )


def _commit(out: Path, tip: _Tip, publishing: Publishing) -> str:
    """Commit the built files, on a branch that lasts only as long as that takes."""
    counts = "".join(f"\n{key}: {n}" for key, n in _withheld(publishing).items())
    message, draft = f"{_SUBJECT}\n\nRules that withhold:{counts}", f"refs/heads/{_DRAFT_BRANCH}"
    identity = {
        f"GIT_COMMITTER_{key.upper()}": fallback
        for key, fallback in (("name", "Terra"), ("email", "terra@example.invalid"))
        if not _run("git", "config", f"user.{key}").stdout.strip()
    }
    with TemporaryDirectory() as scratch:
        site = Path(scratch)
        # GitHub commits this file when a domain is set, and drops the domain if it goes.
        if _DOMAIN in tip.files - tip.built:
            (site / _DOMAIN).write_text(_git("cat-file", "blob", f"{tip.commit}:{_DOMAIN}"))
        for address in {*listed_in(out), *(n for n in _OF_ANY_SITE if (out / n).is_file())}:
            (site / address).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(out / address, site / address)
        _git("update-ref", "-d", draft)
        try:
            command = ("-Pm", "ghp_import", "-b", _DRAFT_BRANCH, "-m", message, scratch)
            _output(_run(sys.executable, *command, **identity), "ghp-import")
            return _git("rev-parse", draft).strip()
        finally:
            _git("update-ref", "-d", draft)


def _exists(name: str) -> bool:
    return _run("git", "cat-file", "-e", name).returncode == 0


def _shares_history(ref: str) -> bool:
    return _run("git", "merge-base", "HEAD", ref).returncode == 0


def _git(*arguments: str) -> str:
    return _output(_run("git", *arguments), f"git {arguments[0]}")


def _run(*command: str, **defaults: str) -> subprocess.CompletedProcess[str]:
    """`defaults` are for variables that the environment lacks."""
    environment = {**defaults, **os.environ}
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=environment
    )


def _output(done: subprocess.CompletedProcess[str], name: str) -> str:
    if done.returncode:
        raise TerraError(f"Nothing was deployed, since {name} failed:\n{_shown(done.stderr)}")
    return done.stdout


def _shown(text: str) -> str:
    return _CREDENTIALS.sub("", text).strip()


def _few(names: Collection[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(sorted(names)[:5]) + more
