"""Selection by a condition on columns. The text is parsed and walked, and never run."""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..catalog.catalog import Catalog
from ..catalog.values import find_column, match_name
from ..columns import Column
from ..errors import SharcError

LONGEST_EXPRESSION = 1000
_EXAMPLE = 'u - g < 0.6 and class == "QSO"'
_TOKEN = re.compile(r"""("[^"]*"|'[^']*'|(?<![\w.])[\d.][\w.]*)|`([^`]+)`|([^\W\d]\w*)(\s*\()?""")
_SPELLINGS = {"−": "-", "≤": "<=", "≥": ">=", "&&": " and ", "||": " or ", "&": " and ", "|": " or ", "\n": " "}
_ARITHMETIC = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power}
_COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS = {"abs": np.abs, "sqrt": np.sqrt, "log10": np.log10, "log": np.log, "exp": np.exp}


class _Truth(NamedTuple):
    """A row with a missing value is neither, so that `not` does not select it."""

    yes: np.ndarray
    no: np.ndarray


def where(catalog: Catalog, text: str, derived: Callable[[str], Column | None] = lambda _: None) -> np.ndarray:
    """The mask of rows for which a condition such as `u - g < 0.6 and class == "QSO"` holds.

    Names are columns, or filters of the default bands; odd ones go in backticks. Bands are dereddened, as in colors.
    """
    if len(text) > LONGEST_EXPRESSION:
        raise SharcError(f"An expression may have {LONGEST_EXPRESSION} characters. Select in several steps.")
    columns: dict[str, Column] = {}

    def replace_name(token: re.Match) -> str:
        literal, quoted, word, bracket = token.groups()
        if literal or (word in _FUNCTIONS and bracket):
            return literal or token[0]
        if word and word.lower() in ("and", "or", "not"):
            return token[0].lower()
        columns[placeholder := f"_{len(columns)}"] = _column(catalog, quoted or word, derived)
        return placeholder + (bracket or "")

    source = _TOKEN.sub(replace_name, text)
    source = re.sub(
        r"""("[^"]*"|'[^']*')|&&|\|\||[−≤≥&|\n]|(?<![<>=!])=(?!=)""",
        lambda sign: sign[1] or _SPELLINGS.get(sign[0], "=="),
        source,
    )
    try:
        with np.errstate(all="ignore"):
            return np.broadcast_to(
                _condition(ast.parse(source.strip(), mode="eval").body, columns).yes, len(catalog)
            ).copy()
    except (SyntaxError, RecursionError, KeyError, OverflowError) as error:
        raise SharcError(f"Cannot read the condition {text!r}. Write one like {_EXAMPLE}.") from error


def _column(catalog: Catalog, name: str, derived: Callable[[str], Column | None]) -> Column:
    if name not in catalog.table.schema.names:
        roles = {"class": catalog.labels, "redshift": catalog.redshift}
        if column := roles.get(name) or derived(name):
            return column
        filters = {catalog.band(band).filter: band for band in catalog.roles.bands}
        name = filters.get(match_name(name, filters) or "") or find_column(catalog.table, name)
    if (name in catalog.bands and catalog.bands[name].zero_point is None) or name in catalog.roles.bands:
        return Column(name, catalog.magnitudes(name))
    return catalog.column(name)


def _condition(node: ast.expr, columns: dict[str, Column]) -> _Truth:
    match node:
        case ast.BoolOp(op, values):
            yes, no = zip(*(_condition(value, columns) for value in values), strict=True)
            both, either = (np.logical_and, np.logical_or)[:: 1 if isinstance(op, ast.And) else -1]
            return _Truth(reduce(both, yes), reduce(either, no))
        case ast.UnaryOp(ast.Not(), operand):
            return _Truth(*_condition(operand, columns)[::-1])
        case ast.Compare(left, [op], [right]):
            return _compare(_COMPARISONS[type(op)], _value(left, columns), _value(right, columns))
        case ast.Compare(left, ops, others):
            links = [ast.Compare(a, [op], [b]) for op, (a, b) in zip(ops, pairwise([left, *others]), strict=True)]
            return _condition(ast.BoolOp(ast.And(), list(links)), columns)
    raise SyntaxError


def _compare(compare: Callable[[Any, Any], Any], left: Any, right: Any) -> _Truth:
    if isinstance(left, str | float) and isinstance(right, Column):
        left, right = right, left
    if isinstance(left, Column):
        if compare not in (operator.eq, operator.ne) or isinstance(right, np.ndarray):
            raise SharcError(f"{left.name} holds names, which can only be compared with == or !=.")
        codes = np.where(left.known, left.values, np.nan)
        if isinstance(right, Column):
            return _compare(
                compare,
                codes,
                np.array([*(_code(left, name, -2) for name in right.categories or ()), np.nan])[right.values],
            )
        return _compare(compare, codes, float(_code(left, right if isinstance(right, str) else f"{right:g}")))
    if isinstance(right, Column):
        raise SharcError(f"{right.name} holds names, which cannot be compared with numbers.")
    known = np.isfinite(_number(left)) & np.isfinite(_number(right))
    holds = compare(left, right)
    return _Truth(known & holds, known & np.logical_not(holds))


def _code(column: Column, name: str, otherwise: int | None = None) -> int:
    categories = column.categories or ()
    if (found := match_name(name, categories)) is not None:
        return categories.index(found)
    if otherwise is None:
        raise SharcError(f"{column.name} has no value {name!r}. It has {', '.join(categories)}.")
    return otherwise


def _value(node: ast.expr, columns: dict[str, Column]) -> Any:
    """Numbers, text, or a column of categories."""
    match node:
        case ast.Constant(str() as text):
            return text
        case ast.Constant(int() as number) if abs(number) > 2**53:
            raise SharcError(
                f"{number} is too long to compare exactly. To find a source by its id, use the Source tab."
            )
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name):
            return columns[name].values if columns[name].categories is None else columns[name]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _number(_value(operand, columns)) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, op, right):
            return _ARITHMETIC[type(op)](_number(_value(left, columns)), _number(_value(right, columns)))
        case ast.Call(ast.Name(name), [argument], []):
            return _FUNCTIONS[name](_number(_value(argument, columns)))
    raise SyntaxError


def _number(value: Any) -> Any:
    if isinstance(value, str | Column):
        raise SharcError(f"{getattr(value, 'name', repr(value))} is no number, and is used as one.")
    return value
