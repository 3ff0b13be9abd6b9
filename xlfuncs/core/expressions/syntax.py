"""Reads a model, written as in an Excel formula, into steps for a stack machine."""

import math
import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from xlfuncs.core.errors import DomainError, InputError, require
from xlfuncs.core.labels import label_key, label_text

# Excel's own limits on a formula.
MAX_MODEL_LENGTH = 8192
MAX_NESTING = 64
_MAX_LISTED_NAMES = 20


class ModelCall(NamedTuple):
    operation: str
    operands: int


# In postfix order: an int is a factor's position, a float is a constant.
Step: TypeAlias = int | float | ModelCall

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_PRECEDENCE = dict.fromkeys(COMPARISONS, 1) | {"+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
_BINARY = {symbol: ModelCall(symbol, 2) for symbol in _PRECEDENCE}
_FUNCTIONS = ("MIN", "MAX", "ABS", "IF", "LN", "EXP", "SQRT")
_TRUTH = {"TRUE": 1.0, "FALSE": 0.0}
_END = ""
# Signs as Chinese input methods and word processors type them.
_PLAIN = str.maketrans("（），＋－＊／＾％＜＞＝［］【】×÷−", "(),+-*/^%<>=[][]*/-")
_TOKEN = re.compile(
    r"""(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?  # a number
      | [^-+*/^%(),<>=\[\]\s;&"]+                         # a name
      | \[(?:[^\[\]]|\[[^\[\]]*\])*\]                     # a name in brackets
      | <> | <= | >= | \S""",
    re.VERBOSE,
)
_LEADING_NAME = re.compile(r"(?:\[([^]]+)\] *|([^\W\d][\w ]*))=")
_NOT_NAMES = frozenset((*_PRECEDENCE, *'%),[];&"', _END))


def parse(
    text: str, names: Sequence[Hashable], subject: str = "model", unknown: str = "", own: str = ""
) -> list[Step]:
    """`subject` is what messages call the text. `unknown` is their advice on an unknown name.

    The text may begin with its result's name, as in "ROI = Gain/Cost". A factor's name there makes
    a comparison, unless it is `own`, the name that the result has among the factors.
    """
    require(
        len(text) <= MAX_MODEL_LENGTH,
        f"{subject} is over {MAX_MODEL_LENGTH:,} characters long, the limit; shorten it.",
    )
    parser = _ModelParser(_without_result(text, names, own), names, subject, unknown)
    parser.expression()
    parser.expect(_END)
    return parser.steps


def plain_signs(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN)


def _without_result(text: str, names: Sequence[Hashable], own: str) -> str:
    plain = plain_signs(text).strip()
    if found := _LEADING_NAME.match(plain):
        factors = {plain_signs(label_key(name)) for name in (*names, *_TRUTH) if name != own}
        if label_key(found[1] or found[2]) not in factors:
            return plain[found.end() :]
    return plain.removeprefix("=")


class _ModelParser:
    def __init__(self, text: str, names: Sequence[Hashable], subject: str, unknown: str) -> None:
        self.names, self.subject, self.unknown = names, subject, unknown
        self.places = {plain_signs(label_key(name)): place for place, name in enumerate(names)}
        if len(self.places) < len(names):
            raise InputError("names holds the same name twice; give each factor its own.")
        # Reversed, so that the next token is the last.
        self.tokens = [_END, *_TOKEN.findall(text)[::-1]]
        self.steps: list[Step] = []
        self.nesting = 0

    def expression(self, weakest: int = 1) -> None:
        """Every operator binds to the left, ^ too."""
        self.operand()
        compared = False
        while (precedence := _PRECEDENCE.get(self.tokens[-1], 0)) >= weakest:
            if compared:
                # Excel would compare TRUE with a number there, which nobody means.
                raise InputError(f"{self.subject} chains comparisons; write A<B<C as (A<B)*(B<C).")
            compared = precedence == 1
            symbol = self.tokens.pop()
            self.expression(precedence + 1)
            self.steps.append(_BINARY[symbol])

    def operand(self) -> None:
        """Signs and % bind tighter than ^, so -2^2 is 4."""
        negated = False
        while (token := self.tokens.pop()) in ("+", "-"):
            negated ^= token == "-"
        if token in _NOT_NAMES:
            raise self.unexpected(token, "a name or a number")
        if token == "(":
            self.nested()
            self.expect(")")
        elif token[0] in "0123456789.":
            self.steps.append(self.number(token))
        elif self.tokens[-1] == "(":
            self.function(token)
        else:
            self.steps.append(self.factor(token))
        if negated:
            self.steps.append(ModelCall("NEG", 1))
        while self.tokens[-1] == "%":
            self.tokens.pop()
            self.steps += [100.0, _BINARY["/"]]

    def nested(self) -> None:
        self.nesting += 1
        require(
            self.nesting <= MAX_NESTING,
            f"{self.subject} nests over {MAX_NESTING} levels deep, the limit; simplify it.",
        )
        self.expression()
        self.nesting -= 1

    def function(self, token: str) -> None:
        name = token.upper()
        if name not in _FUNCTIONS:
            raise InputError(
                f"{self.subject} calls {_shown(token)}, which it cannot; "
                f"use {', '.join(_FUNCTIONS)}, "
                "write * to multiply, and put a name with parentheses in [brackets]."
            )
        count = 0
        while not count or self.tokens[-1] == ",":
            self.tokens.pop()
            self.nested()
            count += 1
            if count > 1 and name in ("MIN", "MAX"):
                self.steps.append(ModelCall(name, 2))
        self.expect(")")
        if name == "IF":
            if count not in (2, 3):
                raise InputError(
                    f"{self.subject} gives IF the wrong arguments; write IF(test, then, else)."
                )
            self.steps += [0.0] * (3 - count) + [ModelCall(name, 3)]
        elif name not in ("MIN", "MAX"):
            if count > 1:
                raise InputError(f"{self.subject} gives {name} {count} arguments; give it one.")
            self.steps.append(ModelCall(name, 1))

    def factor(self, token: str) -> int | float:
        name = token[1:-1] if token[0] == "[" else token
        place = self.places.get(label_key(name), _TRUTH.get(token.upper()))
        if place is None:
            listed = ", ".join(map(label_text, self.names[:_MAX_LISTED_NAMES]))
            more = ", …" * (len(self.names) > _MAX_LISTED_NAMES)
            advice = self.unknown or f"not in names ({listed}{more}); correct it"
            raise InputError(
                f"{self.subject} uses {_shown(name)}, which is {advice}, "
                "and put a name with spaces or signs in [brackets]."
            )
        return place

    def expect(self, wanted: str) -> None:
        if (token := self.tokens.pop()) != wanted:
            raise self.unexpected(token, 'an operator or ")"' if wanted else "an operator")

    def number(self, token: str) -> float:
        try:
            number = float(token)
        except ValueError:
            raise self.unexpected(token, "a name or a number") from None
        if math.isinf(number):
            raise DomainError(
                f"{self.subject} holds {_shown(token)}, which is too large; use a smaller number."
            )
        return number

    def unexpected(self, token: str, wanted: str) -> InputError:
        found = f"has {_shown(token)}" if token else "ends"
        advice = (
            "separate arguments with commas, and write decimals with a point"
            if token in (";", ",")
            else 'write it as a formula, such as "Price*[Units sold]"'
        )
        return InputError(f"{self.subject} {found} where {wanted} belongs; {advice}.")


def _shown(token: str) -> str:
    return f'"{token[:40]}"'
