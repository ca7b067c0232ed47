"""The IR in one line, close to how C would spell it, so that tests can state a whole lowering."""

import re

from cognir.metamodel import nodes
from cognir.metamodel.operators import terms
from cognir.metamodel.symbols import Origin


def name(symbol):
    generated = symbol.origin is Origin.GENERATED
    return "$" + re.sub(r"\.\d+$", "", symbol.name) if generated else symbol.name


def block(statements):
    return "{" + "; ".join(map(show, statements)) + "}"


def bare(node):
    text = show(node)
    return text[1:-1] if isinstance(node, nodes.Binary | nodes.Chain) else text


def show(node):
    match node:
        case nodes.Number():
            return str(node.value)
        case nodes.Text():
            return repr(node.value)[1:]
        case nodes.Fill():
            return f"all{repr(node.value)[1:]}"
        case nodes.Ident():
            return name(node.symbol)
        case nodes.Named():
            return f"{name(node.symbol)}[{bare(node.value)}]"
        case nodes.Member():
            return f"{show(node.record)}.{name(node.symbol)}"
        case nodes.Index():
            return f"{show(node.array)}[{bare(node.index)}]"
        case nodes.Slice():
            return (
                f"{show(node.text)}[{bare(node.start)}:{bare(node.length) if node.length else ''}]"
            )
        case nodes.AddressOf():
            return f"&{show(node.place)}"
        case nodes.Unary():
            return node.operator + show(node.operand)
        case nodes.Binary() | nodes.Chain():
            operators, (first, *rest) = terms(node)
            if operators == ["="]:
                return f"({show(first)} = {bare(rest[0])})"
            pairs = zip(operators, rest, strict=True)
            return f"({show(first)}{''.join(f' {op} {show(each)}' for op, each in pairs)})"
        case nodes.Convert():
            return f"copy({bare(node.value)})"
        case nodes.Round():
            return f"{node.mode}({bare(node.value)}, {node.scale})"
        case nodes.Call():
            return f"{show(node.callee)}({', '.join(map(bare, node.arguments))})"
        case nodes.Operand():
            mark = {"read": "", "write": "!", "update": "!!"}[node.access]
            return f"{node.role}{mark} {bare(node.value)}" if node.value else node.role
        case nodes.Intrinsic():
            handlers = "".join(f" {each.event} {block(each.body)}" for each in node.handlers)
            return f"{node.name}({', '.join(map(show, node.operands))}){handlers}"
        case nodes.Opaque():
            return f"?<{node.text}>"
        case nodes.ExprStmt():
            return bare(node.expression)
        case nodes.Declare():
            return f"var {name(node.symbol)}" + (f" = {bare(node.value)}" if node.value else "")
        case nodes.If():
            arms = " elif ".join(f"{bare(arm.test)} {block(arm.body)}" for arm in node.arms)
            return f"if {arms}" + (f" else {block(node.otherwise)}" if node.otherwise else "")
        case nodes.Loop():
            head = (
                f"{'while' if node.test_first else 'do'} {bare(node.test) if node.test else 'true'}"
            )
            return f"{head} {block(node.body)}" + (f" step {block(node.step)}" if node.step else "")
        case nodes.Return():
            return f"return {bare(node.value)}" if node.value else "return"
        case nodes.Label():
            return f"{name(node.symbol)}:"
        case nodes.Goto():
            return f"goto {name(node.symbol)}"
        case nodes.Paragraph():
            return f"{name(node.symbol)} {block(node.body)}"
        case nodes.Perform():
            return f"perform {name(node.first)}..{name(node.last)}"
        case nodes.Entry():
            return f"entry {name(node.symbol)}({', '.join(map(name, node.parameters))})"
        case nodes.Break() | nodes.Continue():
            return type(node).__name__.lower()
    raise AssertionError(node)


def statements(unit, program=0):
    body = unit.ast.body[program].body
    return block(each for each in body if not isinstance(each, nodes.Declare))[1:-1]


def everything(unit):
    return " ".join(block(function.body) for function in unit.ast.body)


def messages(unit):
    return [(found.line, found.message) for found in unit.diagnostics]
