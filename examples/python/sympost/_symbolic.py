"""A result's formulas as SymPy's expressions. The text is walked and never run."""

import ast
import operator
from collections.abc import Mapping
from typing import Any

import sympy

OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}
FUNCTIONS = {"abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max} | {
    name: getattr(sympy, name)
    for name in "sqrt exp log sin cos tan asin acos atan sinh cosh tanh erf".split()
}


def _convert(node: ast.expr, names: Mapping[str, sympy.Expr]) -> sympy.Expr:
    match node:
        case ast.Constant(value=int() | float() as value):
            return sympy.Integer(value) if isinstance(value, int) else sympy.Float(value)
        case ast.Name(id=name):
            return names.get(name, sympy.pi if name == "pi" else sympy.Symbol(name))
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_convert(operand, names))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_convert(left, names), _convert(right, names))
        case ast.Call(ast.Name(id=name), arguments):
            function = FUNCTIONS.get(name) or sympy.Function(name)
            return function(*(_convert(argument, names) for argument in arguments))
        case ast.Call(ast.Lambda(parameters, body), arguments):
            bound = {p.arg: _convert(a, names) for p, a in zip(parameters.args, arguments)}
            return _convert(body, {**names, **bound})
    raise ValueError(f"{ast.unparse(node)!r} is not a formula")


def to_sympy(text: str, columns: Mapping[str, str]) -> sympy.Expr:
    """`columns` has the column that each alias stands for, which gives its symbol the name."""
    symbols = {alias: sympy.Symbol(column) for alias, column in columns.items()}
    return _convert(ast.parse(text, mode="eval").body, symbols)
