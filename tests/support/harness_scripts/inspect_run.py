"""Run Inspect with its mock model, and save a log in each of its formats.

This runs in the Python that has Inspect, not in Terra's.
"""

import sys

from inspect_ai import Task, eval
from inspect_ai.agent import AgentState, agent, handoff, react, run
from inspect_ai.dataset import Sample
from inspect_ai.log import ProvenanceData, invalidate_samples, write_eval_log
from inspect_ai.model import (
    ChatMessageUser,
    ContentReasoning,
    ContentText,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.scorer import Score, accuracy, includes, model_graded_qa, scorer
from inspect_ai.solver import generate, solver, system_message, use_tools
from inspect_ai.tool import tool

RULES = "You are a surveyor who measures bridges for the village, and you answer briefly. " * 3
LONG_ANSWER = "The bridge is twelve metres long, from the mill to the far bank of the stream. " * 3


@tool
def measure():
    async def execute(thing: str):
        """Measure a thing.

        Args:
            thing: What to measure.
        """
        return f"The {thing} is 12 metres."

    return execute


def mock(name, *outputs):
    for output in outputs:
        # Without it, the mock counts tokens with a vocabulary that it has to download.
        output.usage = ModelUsage(input_tokens=20, output_tokens=5, total_tokens=25)
    return get_model(f"mockllm/{name}", custom_outputs=list(outputs), memoize=False)


def says(*content):
    return ModelOutput.from_content("mock", list(content) if len(content) > 1 else content[0])


def calls(name, **arguments):
    return ModelOutput.for_tool_call("mock", name, arguments)


def survey():
    turns = (
        calls("measure", thing="bridge"),
        says(ContentReasoning(reasoning="Twelve, then."), ContentText(text=LONG_ANSWER)),
    )
    return Task(
        name="survey",
        dataset=[Sample(id="bridge", input="How long is the bridge?", target="twelve")],
        solver=[system_message(RULES), use_tools(measure()), generate()],
        scorer=[includes(), model_graded_qa(model=mock("grader", *[says("GRADE: C")] * 2))],
        model=mock("surveyor", *turns, *[turn.model_copy(deep=True) for turn in turns]),
        epochs=2,
    )


@agent
def neighbour(model):
    async def execute(state: AgentState) -> AgentState:
        state.output = await model.generate(state.messages)
        state.messages.append(state.output.message)
        return state

    return execute


@solver
def talk():
    ada = neighbour(mock("a", says("Shall we mend it?"), says("At dawn, then.")))
    bo = neighbour(mock("b", says("If you bring nails."), says("At dawn.")))

    async def solve(state, generate):
        words = state.input_text
        for name, speaker in [("Ada", ada), ("Bo", bo)] * 2:
            reply = await run(speaker, [ChatMessageUser(content=words)], name=name)
            words = reply.output.completion
        return state

    return solve


def team():
    helper = neighbour(mock("helper", says("It wants six planks.")))
    turns = (calls("transfer_to_carpenter"), calls("submit", answer="Six planks."))
    tool = handoff(helper, description="Knows wood.", tool_name="transfer_to_carpenter")
    lead = react(name="lead", tools=[tool], model=mock("lead", *turns))
    return Task(name="team", dataset=[Sample(input="What does the bridge want?")], solver=lead)


@solver
def agree():
    async def solve(state, generate):
        for _ in range(2):
            state = await generate(state)
            state.messages.append(ChatMessageUser(content="Yes."))
        return state

    return solve


@scorer(metrics=[accuracy()])
def judge():
    async def score(state, target):
        return Score.unscored(reason="grader_failed")

    return score


def agreement():
    model = mock("agreeable", *(replies := [says("Yes.") for _ in range(4)]))
    cache = {"input_tokens_cache_read": 2000, "input_tokens_cache_write": 1000}
    for reply in replies:
        reply.usage = ModelUsage(input_tokens=100, output_tokens=5, total_tokens=3105, **cache)
    samples = [Sample(input="Is it safe?"), Sample(input="Is it sound?")]
    return Task(name="agree", dataset=samples, solver=agree(), scorer=judge(), model=model)


for format in ("json", "eval"):
    chat = Task(name="talk", dataset=[Sample(input="The bridge is broken.")], solver=talk())
    broken = Task(name="broken", dataset=[Sample(input="Are you there?")], model=mock("silent"))
    for task in (survey(), chat, team(), broken, agreement()):
        options = {"log_format": format, "display": "none", "max_samples": 1}
        (log,) = eval(task, model="mockllm/model", log_dir=f"{sys.argv[1]}/{format}", **options)
    mark = ProvenanceData(author="tester", reason="The answer was in the prompt")
    write_eval_log(invalidate_samples(log, [log.samples[1].uuid], mark), log.location)
