"""Verbs for reports, message queues, XML and JSON, whose phrases become operands by their names."""

from cognir.frontends.cobol.building import Operation
from cognir.frontends.cobol.parser import Parser, Verb
from cognir.frontends.cobol.terminal import EXCEPTION
from cognir.frontends.cobol.words import CLOSERS, RESUMERS, word_set
from cognir.metamodel.nodes import Access, Handler, Statement

_PHRASE_WORDS = word_set("""
    ADVANCING AFTER ATTRIBUTE ATTRIBUTES BEFORE BOOL BOOLEAN CONTENT CONVERTING COUNT DETAIL EGI
    ELEMENT EMI ENCODING ESI EVERY FROM I-O IGNORING INPUT INTO KEY LINE LINES MESSAGE NAME
    NAMESPACE NAMESPACE-PREFIX NATIONAL NONNUMERIC NUMERIC OMITTED OUTPUT PAGE PRINTING REPLACING
    RETURNING SEGMENT SUPPRESS TERMINAL TYPE VALIDATING XML-DECLARATION
""")
_NOISE = word_set("ALSO FILE FOR IN IS OF OR TO USING WITH")
_SUPPRESSING = {"suppress", "when", "numeric", "nonnumeric", "attribute", "element", "content"}
_WRITTEN = {"into", "count"}
_ENDS = (RESUMERS | CLOSERS | {"NO", "DATA", "PROCESSING"}) - {"WITH"}


def _phrases(p: Parser, operation: Operation, role: str, suppresses: bool = False) -> None:
    """{keyword [operand]...}..., where each operand takes the keyword before it as its role"""
    flag = None
    while True:
        word = p.word
        # Within XML GENERATE and JSON GENERATE, SUPPRESS and its WHEN belong to the statement.
        is_own = suppresses and (word == "SUPPRESS" or (word == "WHEN" and role in _SUPPRESSING))
        if word in _ENDS and not is_own:
            return
        if (word in _PHRASE_WORDS and word not in p.program.names) or is_own:
            role = p.name().lower().replace("-", "_")
            operation.flag(role, p.spans[p.at - 1])
            flag = operation.operands[-1]
        elif word in _NOISE:
            p.at += 1
        else:
            if flag:
                operation.operands.pop()
            flag = None
            access = Access.WRITE if role in _WRITTEN else Access.READ
            operation.add(
                role, p.place_or_table() if word in p.program.names else p.value(), access
            )


def _plain(p: Parser, first: int, out: list[Statement]) -> None:
    """verb [operand | keyword]... [NO DATA statement...] [WITH DATA statement...]"""
    verb = p.words[first]
    operation = Operation(verb)
    _phrases(p, operation, "value")
    handlers = []
    while verb == "RECEIVE" and "DATA" in (p.word, p.peek()):
        start = p.at
        event = "not_data" if p.accept_any("NO", "WITH") == "NO" else "data"
        p.expect("DATA")
        body = p.block()
        handlers.append(Handler(p.span(start), event, body))
    p.accept(f"END-{verb}")
    out.append(operation.statement(p.span(first), handlers))


def _markup(p: Parser, first: int, out: list[Statement]) -> None:
    """{XML | JSON} {GENERATE place FROM value | PARSE value} [phrase]... [PROCESSING ...]"""
    language, action = p.words[first], p.expect("GENERATE", "PARSE")
    operation = Operation(f"{language}-{action}")
    if action == "GENERATE":
        operation.add("into", p.place())
        p.expect("FROM")
    operation.add("source", p.value())
    if (language, action) == ("JSON", "PARSE"):
        p.expect("INTO")
        operation.add("into", p.place())
    operation.add("code", p.register(p.span(first), f"{language}-CODE"), Access.WRITE)
    _phrases(p, operation, "value", suppresses=True)
    handlers, start = [], p.at
    if p.accept_phrase("PROCESSING", "PROCEDURE"):
        p.accept("IS")
        perform = p.procedures()
        handlers.append(Handler(p.span(start), "processing_procedure", [perform]))
    handlers += p.phrases(EXCEPTION, f"END-{language}")
    out.append(operation.statement(p.span(first), handlers))


def _without_effect(p: Parser, first: int, out: list[Statement]) -> None:
    """{READY | RESET} TRACE | SERVICE {LABEL | RELOAD place}"""
    if p.expect("TRACE", "LABEL", "RELOAD") == "RELOAD":
        p.value()


VERBS: dict[str, Verb] = {
    **dict.fromkeys(
        ("INITIATE", "GENERATE", "TERMINATE", "SUPPRESS", "COMMIT", "ROLLBACK"), _plain
    ),
    **dict.fromkeys(("ENABLE", "DISABLE", "SEND", "RECEIVE", "PURGE"), _plain),
    **dict.fromkeys(("XML", "JSON"), _markup),
    **dict.fromkeys(("READY", "RESET", "SERVICE"), _without_effect),
}
