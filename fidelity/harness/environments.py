"""A seed with its distractors and its reversible tasks."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fidelity.errors import DomainError, FidelityWarning, HarnessError, PolicyError
from fidelity.gate.policies import make_policy
from fidelity.harness.datasets import SHIPPED, Sample, refuse_duplicates, samples_in
from fidelity.harness.delegates import Files
from fidelity.reading import domain_named


@dataclass(frozen=True, slots=True, kw_only=True)
class Instruction:
    text: str
    #: The names, or patterns such as `*.csv`, of the files that it must leave.
    required: tuple[str, ...]
    #: The data of a policy under which a right result passes against this edit's input, if there is one.
    policy: Mapping[str, Any] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    #: The `state_id` of the state that the forward edit leads to.
    name: str
    forward: Instruction
    backward: Instruction


@dataclass(frozen=True, slots=True, kw_only=True)
class Environment:
    name: str
    domain: str
    seed: Files
    distractors: Files
    tasks: tuple[Task, ...]


def read_environments(sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = ()) -> list[Environment]:
    """Each source is a dataset of JSON lines, a sample's folder, a folder of those, or a shipped one's name.

    With none, all that are shipped. A sample of an unknown domain is left out, with a warning.
    """
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    samples = [sample for source in given or [SHIPPED] for sample in samples_in(source)]
    refuse_duplicates(samples)
    environments, unknown = [], []
    for sample in samples:
        try:
            domain = domain_named(sample.domain).name
        except DomainError:
            unknown.append(f"{sample.name} ({sample.domain})")
        else:
            environments.append(_environment(sample, domain))
    if unknown:
        message = f'the "sample_type" of {", ".join(unknown)} is none of the domains that `fidelity domains` lists'
        if not environments:
            raise HarnessError(message)
        warnings.warn(f"left out: {message}", FidelityWarning, stacklevel=2)
    return environments


def _environment(sample: Sample, domain: str) -> Environment:
    start, seed, distractors = sample.start, sample.seed(), sample.distractors()
    if both := sorted(seed.keys() & distractors.keys()):
        raise sample.fault(f"{both[0]} is both in the seed and in distractor_context; rename the distractor")
    prompts = sample.value(sample.state(start), "prompts", list, f" of state {start}")
    targets = dict.fromkeys(sample.value(each, "target_state", str, f" of each prompt of {start}") for each in prompts)
    tasks = tuple(
        Task(
            name=target,
            forward=_instruction(sample, domain, start, target),
            backward=_instruction(sample, domain, target, start),
        )
        for target in targets
    )
    return Environment(name=sample.name, domain=domain, seed=seed, distractors=distractors, tasks=tasks)


def _instruction(sample: Sample, domain: str, source: str, target: str) -> Instruction:
    prompts = sample.state(source).get("prompts")
    for prompt in prompts if isinstance(prompts, list) else ():
        if isinstance(prompt, dict) and prompt.get("target_state") == target:
            of = f" of the prompt from {source} to {target}"
            text, policy = sample.value(prompt, "prompt", str, of), prompt.get("policy")
            if policy is not None and (fault := _fault_in(policy, domain)):
                raise sample.fault(f'"policy"{of}: {fault}')
            return Instruction(text=text, required=sample.required(target), policy=policy)
    raise sample.fault(f'state {source} has no inverse prompt; add one to its "prompts" with "target_state" {target}')


def _fault_in(data: object, domain: str) -> str | None:
    if not isinstance(data, dict):
        return "it must be an object, such as {}"
    try:
        policy = make_policy(domain, {"policy": data})
    except PolicyError as error:
        return str(error)
    if any(terms.validators for terms in policy.layers(policy.sections)):
        return 'a dataset may not run commands; take out "validators"'
    return None
