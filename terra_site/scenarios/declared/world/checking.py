"""Checks a world's declarations and makes its rulebook. Each mistake is given its place."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from terra_site.errors import suggest
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.declared.world import typecheck
from terra_site.scenarios.declared.world.arithmetic import FUNCTIONS, OF_CHANCE, misspelt_number
from terra_site.scenarios.declared.world.formulas import Formula, Sentence, holds_a_formula
from terra_site.scenarios.declared.world.rulebook import (
    Assignment,
    Effects,
    Ending,
    Option,
    Requirement,
    Rulebook,
    WorldRule,
    field_type,
    form_of,
)
from terra_site.scenarios.declared.world.settings import (
    ActionSettings,
    Argument,
    Consequences,
    EndSettings,
    Offer,
    RuleSettings,
    VoteSettings,
    WorldConfig,
    WorldPersona,
    WorldPlace,
)
from terra_site.scenarios.declared.world.typecheck import (
    CROWD,
    NUMBER,
    PERSON,
    TEXT,
    WORLD,
    BadFormula,
    ValueType,
    Vocabulary,
)
from terra_site.userfiles import KeyPath, Mistakes

MOST_OPERATIONS_IN_A_STEP = 1_000_000

_OF_AN_AGENT = {"me": PERSON, "here": CROWD}
_ALWAYS_KNOWN = {"world": WORLD, "all": CROWD, "day": NUMBER, "hour": NUMBER, "step": NUMBER}
_TAKEN = {*_OF_AN_AGENT, *_ALWAYS_KNOWN, *FUNCTIONS, *OF_CHANCE, "nobody", "self"}
_TAKEN |= {"true", "false", "none", "and", "or", "not", "in", "is", "if", "else"}
_NO_CHANCE = "chance cannot be used here. Let a rule set a quantity."
_IN_EVERY_REPLY = ("note", "say", "belief", "action")


def _described(
    config: WorldConfig, personas: Sequence[WorldPersona], map: Map[WorldPlace]
) -> Iterator[tuple[KeyPath, str]]:
    """Each text of the config that agents are given as it stands."""
    yield ["premise"], config.premise
    for section in ("world", "each", "roles", "actions", "votes"):
        for name, entry in getattr(config, section).items():
            yield [section, name, "about"], entry.about
    lists = {"personas": personas, "places": map.locations.values()}
    for section, entries in (*lists.items(), ("interventions", config.interventions)):
        for index, entry in enumerate(entries):
            for key in ("about", "description", "text"):
                yield [section, index, key], getattr(entry, key, "")


class Checker:
    """Collects the faults of a config, so that all of them can be reported at once."""

    def __init__(self, config: WorldConfig, map: Map[WorldPlace]) -> None:
        self._config, self._map = config, map
        self._places = typecheck.text_among(place.name for place in map.locations.values())
        self._faults: list[tuple[KeyPath, str]] = []
        self._formulas: list[Formula] = []
        """The formulas of the action, vote or rule that is being checked."""
        self._operations = 0
        self._verbs = {"stay", "go"}
        self._field_types: dict[str, type] = {"place": str, "to": str}
        of_world, own = (
            {name: typecheck.type_of(quantity.start) for name, quantity in section.items()}
            for section in (config.world, config.each)
        )
        of_person = {"name": TEXT, "job": TEXT, "age": NUMBER, "place": self._places}
        of_person |= {"role": typecheck.text_among(["", *config.roles])} if config.roles else {}
        self._words = Vocabulary(_ALWAYS_KNOWN, of_world, of_person | own)

    def rulebook(self, personas: Sequence[WorldPersona]) -> Rulebook:
        config = self._config
        self._check_quantities()
        options = [self._action(name, each) for name, each in config.actions.items()]
        options += [self._vote(name, each) for name, each in config.votes.items()]
        rules = [self._rule(number, each) for number, each in enumerate(config.rules)]
        ends = [self._ending(number, each) for number, each in enumerate(config.ends)]
        score = self._of_each_agent(config.score, ["score"])
        descriptions = dict(self._descriptions(personas)) if config.edition > 1 else {}
        if self._operations > MOST_OPERATIONS_IN_A_STEP:
            limit = f"{MOST_OPERATIONS_IN_A_STEP:,} operations in a step"
            self._fault(["rules"], f"the formulas could take over {limit}. Use fewer or shorter.")
        if self._faults:
            raise Mistakes(*self._faults)
        by_verb = {option.verb: option for option in options}
        return Rulebook(by_verb, rules, list(filter(None, ends)), descriptions, score)

    def _check_quantities(self) -> None:
        for name, quantity in self._config.world.items():
            self._check_audience(quantity.seen_by, ["world", name], ())
        for name, quantity in self._config.each.items():
            self._check_audience(quantity.seen_by, ["each", name], _OF_AN_AGENT)
            if name in ("name", "place"):
                self._fault(["each", name], f"me.{name} is built in. Choose another name.")
        for section in ("world", "each") if self._config.edition > 1 else ():
            for name, quantity in getattr(self._config, section).items():
                if isinstance(quantity.start, str) and (fix := misspelt_number(quantity.start)):
                    self._fault([section, name], fix)

    def _descriptions(self, personas: Sequence[WorldPersona]) -> Iterator[tuple[str, Sentence]]:
        for keys, written in _described(self._config, personas, self._map):
            text = " ".join(written.split()) if keys[0] in ("actions", "votes") else written.strip()
            is_for_all = keys[0] == "interventions" and keys[-1] == "text"
            words = self._words.with_names({} if is_for_all else _OF_AN_AGENT)
            if holds_a_formula(text) and (sentence := self._sentence(text, words, keys)):
                yield text, sentence
            if self._finish_part(self._config.population) & set(OF_CHANCE):
                self._fault(keys, _NO_CHANCE)

    def _action(self, name: str, action: ActionSettings) -> Option:
        keys: KeyPath = ["actions", name]
        for argument_name, argument in action.args.items():
            self._check_argument(argument_name, argument, [*keys, "args", argument_name])
        texts = [n for n, each in action.args.items() if each.type == "text" and not each.choices]
        if action.says and action.says not in texts:
            problem = f"'{action.says}' is no argument of type text. {suggest(action.says, texts)}"
            self._fault([*keys, "says"], problem)
        words = self._words.with_names(_OF_AN_AGENT | self._types_of(action.args))
        people = [n for n, each in action.args.items() if each.is_person]
        effects, later_words = self._effects(action, keys, words, [*people, "me"][0])
        privately = self._sentence(action.privately or None, later_words, [*keys, "privately"])
        effects = replace(effects, seen_by=action.seen_by or ["here", *people], privately=privately)
        return self._option(action, keys, action.args, effects)

    def _vote(self, name: str, vote: VoteSettings) -> Option:
        keys: KeyPath = ["votes", name]
        field = "choice" if vote.choices else "person"
        ballot = Argument(type="text" if vote.choices else "anyone", choices=vote.choices)
        self._check_argument(field, ballot, keys)
        counted = self._types_of({"winner": ballot}) | {"votes": NUMBER}
        effects, _ = self._effects(vote, keys, self._words.with_names(counted), "winner")
        effects = replace(effects, seen_by=vote.seen_by or vote.roles or ["all"])
        return self._option(vote, keys, {field: ballot}, effects)

    def _option(
        self, offer: Offer, keys: KeyPath, arguments: Mapping[str, Argument], effects: Effects
    ) -> Option:
        verb, places = self._verb(keys), []
        for index, name in enumerate(offer.at):
            with self._checking([*keys, "at"]):
                places.append(self._map.named(name, [*keys, "at", index]))
        for role in (role for role in offer.roles if role not in self._config.roles):
            problem = f"'{role}' is not under `roles`. {suggest(role, self._config.roles)}"
            self._fault([*keys, "roles"], problem)
        words = self._words.with_names(_OF_AN_AGENT | self._types_of(arguments))
        needs = [self._condition(text, words, [*keys, "needs"]) for text in offer.needs]
        otherwise = self._sentence(offer.otherwise or None, words, [*keys, "otherwise"])
        return Option(
            verb=verb,
            settings=offer,
            form=form_of(
                verb, offer, arguments, [place.name for place in places], self._config.arithmetic
            ),
            arguments=arguments,
            places=[place.id for place in places],
            needs=[Requirement(need, self._holds_a_secret(need)) for need in needs if need],
            otherwise=otherwise,
            effects=effects,
            uses_chance=bool(self._finish_part(times=0) & set(OF_CHANCE)),
        )

    def _rule(self, number: int, rule: RuleSettings) -> WorldRule:
        keys: KeyPath = ["rules", number]
        words = self._words.with_names(_OF_AN_AGENT)
        when = self._condition(rule.when, words, [*keys, "when"]) if rule.when else None
        effects, _ = self._effects(rule, keys, words, "me")
        named = self._finish_part(self._config.population) | {*rule.seen_by}
        named |= {assignment.owner for assignment in effects.does}
        for_each = bool(named & _OF_AN_AGENT.keys() or effects.dies or effects.leaves)
        step_of_day = self._config.clock.step_of_day(rule.time) if rule.time else None
        if rule.time and step_of_day is None:
            hours = " to ".join(self._config.hours)
            self._fault([*keys, "time"], f"the world is played only from {hours}. See `hours`.")
        return WorldRule(
            number=number,
            settings=rule,
            step_of_day=0 if rule.day and not rule.time else step_of_day,
            when=when,
            effects=replace(effects, seen_by=rule.seen_by or ["here" if for_each else "all"]),
            for_each=for_each,
            uses_chance=bool(named & set(OF_CHANCE)),
        )

    def _ending(self, number: int, end: EndSettings) -> Ending | None:
        when = self._condition(end.when, self._words, ["ends", number, "when"])
        tells = self._sentence(end.tells or None, self._words, ["ends", number, "tells"])
        if self._finish_part(times=2) & set(OF_CHANCE):
            self._fault(["ends", number], _NO_CHANCE)
        winners = self._of_each_agent(end.winners, ["ends", number, "winners"])
        return Ending(when, tells, winners) if when else None

    def _of_each_agent(self, text: str | None, keys: KeyPath) -> Formula | None:
        """A formula that is worked out for each agent once, when the run is over."""
        if text is None:
            return None
        formula = self._condition(text, self._words.with_names(_OF_AN_AGENT), keys)
        if self._finish_part(self._config.population) & set(OF_CHANCE):
            self._fault(keys, _NO_CHANCE)
        return formula

    def _effects(
        self, given: Consequences, keys: KeyPath, words: Vocabulary, subject: str
    ) -> tuple[Effects, Vocabulary]:
        """The checked effects, and what formulas may name once `let` has been evaluated."""
        let = {}
        for name, text in given.let.items():
            self._check_free(name, [*keys, "let", name], words.names)
            if formula := self._formula(text, words, [*keys, "let", name]):
                let[name] = formula
            words = words.with_names({name: formula.type if formula else NUMBER})
        people = [name for name, sort in words.names.items() if sort == PERSON or name == "here"]
        self._check_audience(given.seen_by, keys, people)
        if subject not in people and (given.dies, given.leaves) != (None, None):
            self._fault(keys, "only a vote on a person can have `dies` or `leaves`.")
        does = (
            self._assignment(*pair, words, [*keys, "does", pair[0]]) for pair in given.does.items()
        )
        effects = Effects(
            let=let,
            does=list(filter(None, does)),
            tells=self._sentence(given.tells or None, words, [*keys, "tells"]),
            notable=given.notable,
            dies=self._sentence(given.dies, words, [*keys, "dies"]),
            leaves=self._sentence(given.leaves, words, [*keys, "leaves"]),
            subject=subject,
        )
        return effects, words

    def _assignment(
        self, target: str, text: str, words: Vocabulary, keys: KeyPath
    ) -> Assignment | None:
        owner, _, name = (part.strip() for part in target.partition("."))
        value = self._formula(text, words, keys)
        with self._checking(keys):
            whose = words.named(owner)
            if whose not in (WORLD, PERSON) or not name:
                raise BadFormula("set one quantity, such as world.fish or me.catch.")
            wanted = words.member(whose, name)
            quantity = (self._config.world if whose == WORLD else self._config.each).get(name)
            if quantity is None:
                raise BadFormula(f"'{name}' is built in, and cannot be set.")
            if value:
                typecheck.check_type(wanted, value.type)
                return Assignment(owner, name, quantity, value)
        return None

    def _condition(self, text: str, words: Vocabulary, keys: KeyPath) -> Formula | None:
        if formula := self._formula(text, words, keys):
            with self._checking(keys):
                typecheck.check_type(NUMBER, formula.type)
        return formula

    def _formula(self, text: str, words: Vocabulary, keys: KeyPath) -> Formula | None:
        with self._checking(keys):
            self._formulas.append(formula := Formula(text, words, keys, self._config.arithmetic))
            return formula
        return None

    def _sentence(self, text: str | None, words: Vocabulary, keys: KeyPath) -> Sentence | None:
        with self._checking(keys):
            if text is not None:
                sentence = Sentence(text, words, keys, self._config.arithmetic)
                self._formulas.append(sentence)
                return sentence
        return None

    def _finish_part(self, times: int) -> set[str]:
        """The names that the latest part's formulas read. They run so many `times` in a step."""
        read, self._formulas = [formula.reads for formula in self._formulas], []
        population = self._config.population
        self._operations += times * sum(each.operations + each.lists * population for each in read)
        return {name for each in read for name in each.names}

    def _holds_a_secret(self, formula: Formula) -> bool:
        for of_world, name in formula.reads.members:
            quantity = (self._config.world if of_world else self._config.each).get(name)
            seen_by = quantity.seen_by if quantity else []
            if name == "role" or (seen_by and not {"all", "here", "me"} & set(seen_by)):
                return True
        return False

    def _types_of(self, arguments: Mapping[str, Argument]) -> dict[str, ValueType]:
        by_type = {"person": PERSON, "anyone": PERSON, "place": self._places}
        by_type |= {"integer": NUMBER, "number": NUMBER}
        return {
            name: by_type.get(each.type, typecheck.text_among(each.choices))
            for name, each in arguments.items()
        }

    def _verb(self, keys: KeyPath) -> str:
        verb = re.sub(r"[\s-]+", "_", str(keys[-1]).lower())
        if not verb.isidentifier():
            self._fault(keys, "name it with a word or two, and no punctuation.")
        elif verb in self._verbs:
            self._fault(keys, f"there is an action called '{verb}' already. Choose another name.")
        self._verbs.add(verb)
        return verb

    def _check_argument(self, name: str, argument: Argument, keys: KeyPath) -> None:
        """A name must have one type throughout, since all actions share one flat reply."""
        self._check_free(name, keys, _IN_EVERY_REPLY)
        if self._field_types.setdefault(name.lower(), field_type(argument)) != field_type(argument):
            problem = f"'{name}' is of another type elsewhere in the reply. Rename one of them."
            self._fault(keys, problem)

    def _check_free(self, name: str, keys: KeyPath, taken: Collection[str]) -> None:
        if name.lower() in _TAKEN or name.lower() in taken:
            self._fault(keys, f"'{name}' has a meaning already. Choose another name.")

    def _check_audience(self, seen_by: Sequence[str], keys: KeyPath, people: Iterable[str]) -> None:
        known = ["all", "nobody", *people, *self._config.roles]
        for name in (name for name in seen_by if name not in known):
            self._fault([*keys, "seen_by"], f"'{name}' is not known here. {suggest(name, known)}")

    def _fault(self, keys: KeyPath, problem: str) -> None:
        self._faults.append((keys, problem))

    @contextmanager
    def _checking(self, keys: KeyPath) -> Iterator[None]:
        try:
            yield
        except BadFormula as fault:
            self._fault(keys, str(fault))
        except Mistakes as mistakes:
            self._faults += mistakes.faults
