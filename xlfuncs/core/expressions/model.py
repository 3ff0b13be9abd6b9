"""A metric as a formula of its factors. The text is parsed, and never run as Python."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from xlfuncs.core.arrays import Floats
from xlfuncs.core.expressions.operations import OPERATIONS, Operand
from xlfuncs.core.expressions.syntax import ModelCall, Step, parse

_Value = TypeVar("_Value")
Factors = Mapping[int, Operand] | Sequence[Operand] | Floats


class Multiplicand(NamedTuple):
    """Part of a product. It depends on one factor, or on none."""

    steps: list[Step]
    factor: int | None
    exponent: float = 1.0


@dataclass(frozen=True)
class Model:
    steps: list[Step]

    @classmethod
    def of(cls, text: str, names: Sequence[Hashable]) -> Self:
        return cls(parse(text, names))

    @cached_property
    def used(self) -> list[int]:
        """The factors that the model names, in the order in which it does."""
        return list(dict.fromkeys(step for step in self.steps if type(step) is int))

    def __call__(self, factors: Factors) -> Operand:
        """The value, element by element. It is not finite where Excel would give an error."""
        return self._fold(
            factors.__getitem__,
            np.float64,
            lambda call, operands: OPERATIONS[call.operation].value(*operands),
        )

    def slope(self, factors: Factors, moves: Factors) -> Operand:
        """The rate of change as the factors set out by `moves`, exact and right at a kink too."""

        def apply(call: ModelCall, pairs: list[tuple[Operand, Operand]]) -> tuple[Operand, Operand]:
            operation = OPERATIONS[call.operation]
            operands, slopes = zip(*pairs, strict=True)
            result = operation.value(*operands)
            return result, operation.slope(result, *operands, *slopes)

        return self._fold(
            lambda factor: (factors[factor], moves[factor]),
            lambda number: (np.float64(number), np.float64(0)),
            apply,
        )[1]

    def multiplicands(self) -> list[Multiplicand] | None:
        """The model as a product of powers, such as Q*P*(1-discount)/FX; None if it is not one."""
        return self._fold(
            lambda factor: [Multiplicand([factor], factor)],
            lambda number: [Multiplicand([number], None)],
            _multiplied,
        )

    def terms(self) -> list[Self]:
        """Models that add up to this one: A*B-C gives A*B and -C."""
        split: list[list[Step]] = self._fold(lambda x: [[x]], lambda x: [[x]], _added)
        return [type(self)(steps) for steps in split]

    def _fold(
        self,
        factor: Callable[[int], _Value],
        constant: Callable[[float], _Value],
        apply: Callable[[ModelCall, list[_Value]], _Value],
    ) -> _Value:
        stack: list[_Value] = []
        for step in self.steps:
            if isinstance(step, ModelCall):
                stack[-step.operands :] = [apply(step, stack[-step.operands :])]
            else:
                stack.append(factor(step) if isinstance(step, int) else constant(step))
        return stack[0]


def _added(call: ModelCall, operands: list[list[list[Step]]]) -> list[list[Step]]:
    """Each operand is a list of terms."""
    if call.operation in ("+", "-"):
        sign: list[Step] = [ModelCall("NEG", 1)] if call.operation == "-" else []
        return operands[0] + [term + sign for term in operands[1]]
    steps: list[Step] = []
    for first, *others in operands:
        steps += first + [step for term in others for step in (*term, ModelCall("+", 2))]
    return [[*steps, call]]


def _multiplied(
    call: ModelCall, operands: list[list[Multiplicand] | None]
) -> list[Multiplicand] | None:
    products = [operand for operand in operands if operand is not None]
    if len(products) < len(operands):
        return None
    first, last = products[0], products[-1]
    match call.operation:
        case "*":
            return first + last
        case "/":
            return first + _raised(last, -1.0)
        case "NEG":
            return [Multiplicand([-1.0], None), *first]
        case "SQRT":
            return _raised(first, 0.5)
        case "^" if all(part.factor is None for part in last):
            return _raised(first, float(Model(_steps_of(last))([])))
    factors = _factors_in([part for product in products for part in product])
    if len(factors) > 1:
        return None
    steps = [step for product in products for step in _steps_of(product)]
    return [Multiplicand([*steps, call], next(iter(factors), None))]


def _raised(product: list[Multiplicand], power: float) -> list[Multiplicand]:
    if power.is_integer():
        return [part._replace(exponent=part.exponent * power) for part in product]
    # The exponents must stay apart: the root of A^2 is not A.
    if len(factors := _factors_in(product)) == 1:
        return [Multiplicand(_steps_of(product), factors.pop(), power)]
    return [Multiplicand(_steps_of([part]), part.factor, power) for part in product]


def _factors_in(product: list[Multiplicand]) -> set[int]:
    return {part.factor for part in product if part.factor is not None}


def _steps_of(product: list[Multiplicand]) -> list[Step]:
    steps: list[Step] = []
    for part in product:
        power: list[Step] = [] if part.exponent == 1 else [part.exponent, ModelCall("^", 2)]
        steps += [*part.steps, *power, ModelCall("*", 2)] if steps else [*part.steps, *power]
    return steps
