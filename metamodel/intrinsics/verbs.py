"""The intrinsics that come from COBOL. Operands keep their source order."""

from cognir.metamodel.intrinsics.signature import declare

# A declarative runs as the handler `error`, or as that of the mode in which the file is open.
_FILE_ERRORS = "error error_input error_output error_i_o error_extend"

VERBS = {
    # `device` names anything but standard output and standard error, such as SCREEN.
    **declare("DISPLAY", "value no_advancing stderr device ...", "exception?"),
    # `source` names anything but standard input, such as DATE, DAY YYYYDDD or SCREEN.
    **declare("ACCEPT", "into:w source name ...", "exception?"),
    **declare("STOP-RUN", "status"),
    # Assignments that leave their target alone when the value does not fit.
    **declare("CHECKED", "assignment", "size_error?"),
    # `call` is a call, or an assignment of one, whose callee may not exist.
    **declare("TRY-CALL", "call", "exception?"),
    **declare("CANCEL", "program"),
    # Each value is followed by its own delimiter, if it has one.
    **declare("STRING", "value delimiter into:rw pointer:rw", "overflow?"),
    **declare(
        "UNSTRING",
        "text delimiter all_delimiter into:w delimiter_in:w count_in:w pointer:rw tallying:rw",
        "overflow?",
    ),
    # `characters` is a flag. `by`, `before` and `after` belong to the pattern before them.
    **declare("INSPECT-TALLYING", "text counter:rw characters all leading trailing before after"),
    **declare("INSPECT-REPLACING", "text:rw characters all leading trailing first by before after"),
    **declare("INSPECT-CONVERTING", "text:rw from to before after"),
    # A category's operand is the value that replaces items of that category.
    **declare(
        "INITIALIZE",
        "target:w with_filler to_value to_default"
        " alphabetic alphanumeric alphanumeric_edited numeric numeric_edited national",
    ),
    # Each key, subscripted by `index`, is followed by its value. A find is `not_at_end`.
    **declare("SEARCH-ALL", "index:w count ascending descending value", "at_end?"),
    # `table` is the array, and each key is that of its first element.
    **declare("SORT-TABLE", "table:rw ascending descending collation"),
    **declare(
        "SORT MERGE",
        "file:rw ascending descending collation using:rw giving:rw",
        "input_procedure output_procedure",
    ),
    **declare("RELEASE", "file:rw record"),
    **declare("RETURN", "file:rw record:w into:w", "at_end?"),
    # One file each, with one of the four flags.
    **declare("OPEN", "file:rw input output i_o extend", _FILE_ERRORS),
    **declare("CLOSE", "file:rw lock reel", _FILE_ERRORS),
    **declare(
        "READ", "file:rw record:w into:w next previous key", f"at_end? invalid_key? {_FILE_ERRORS}"
    ),
    # `before` and `after` are numbers of lines; the page roles are flags.
    **declare(
        "WRITE",
        "file:rw record before after before_page after_page",
        f"invalid_key? end_of_page? {_FILE_ERRORS}",
    ),
    **declare("REWRITE DELETE", "file:rw record", f"invalid_key? {_FILE_ERRORS}"),
    # The key's role is its relation. With no key, it is `equal` on the prime key.
    **declare(
        "START",
        "file:rw equal greater not_less less not_greater first last",
        f"invalid_key? {_FILE_ERRORS}",
    ),
    **declare("COMMIT ROLLBACK UNLOCK DELETE-FILE CLEAR-EXCEPTION", "value ..."),
    # The variable's name, and then its value.
    **declare("SET-ENVIRONMENT", "value ...", "exception?"),
    **declare("INITIATE GENERATE TERMINATE SUPPRESS", "value ..."),
    **declare("ENABLE DISABLE SEND RECEIVE PURGE", "value ...", "data?"),
    **declare(
        "XML-GENERATE XML-PARSE JSON-GENERATE JSON-PARSE",
        "source into:w ...",
        "exception? processing_procedure",
    ),
    # `command` is a text such as "SEND MAP". Options and host variables follow.
    **declare("EXEC-CICS EXEC-SQL EXEC-DLI", "command ...", "condition"),
}

FUNCTIONS = {
    **declare("IS-NUMERIC IS-ALPHABETIC IS-ALPHABETIC-LOWER IS-ALPHABETIC-UPPER IS-DBCS IS-KANJI"),
    **declare("IS-IN-CLASS", "value characters"),
    # Whether another program called this one.
    **declare("IS-CALLED"),
    **declare("TRIM", "value leading trailing"),
    **declare("""
        ABS ACOS ANNUITY ASIN ATAN BYTE-LENGTH CHAR COMBINED-DATETIME CONCATENATE CONTENT-LENGTH
        CONTENT-OF COS CURRENCY-SYMBOL CURRENT-DATE DATE-OF-INTEGER DATE-TO-YYYYMMDD DAY-OF-INTEGER
        DAY-TO-YYYYDDD DISPLAY-OF E EXCEPTION-FILE EXCEPTION-LOCATION EXCEPTION-STATEMENT
        EXCEPTION-STATUS EXP EXP10 FACTORIAL FORMATTED-CURRENT-DATE FORMATTED-DATE
        FORMATTED-DATETIME FORMATTED-TIME FRACTION-PART HEX-OF HEX-TO-CHAR HIGHEST-ALGEBRAIC INTEGER
        INTEGER-OF-DATE INTEGER-OF-DAY INTEGER-OF-FORMATTED-DATE INTEGER-PART LENGTH LOG LOG10
        LOWER-CASE LOWEST-ALGEBRAIC MAX MEAN MEDIAN MIDRANGE MIN MOD MODULE-ID NATIONAL-OF NUMVAL
        NUMVAL-C NUMVAL-F ORD ORD-MAX ORD-MIN PI PRESENT-VALUE RANDOM RANGE REM REVERSE
        SECONDS-FROM-FORMATTED-TIME SECONDS-PAST-MIDNIGHT SIGN SIN SQRT STANDARD-DEVIATION
        STORED-CHAR-LENGTH SUBSTITUTE SUBSTITUTE-CASE SUM TAN TEST-DATE-YYYYMMDD TEST-DAY-YYYYDDD
        TEST-FORMATTED-DATETIME TEST-NUMVAL TEST-NUMVAL-C TEST-NUMVAL-F UPPER-CASE VARIANCE
        WHEN-COMPILED YEAR-TO-YYYY
    """),
    # Those that only one dialect has.
    **declare("""
        BIT-OF BIT-TO-CHAR LOCALE-COMPARE LOCALE-DATE LOCALE-TIME LOCALE-TIME-FROM-SECONDS
        MODULE-CALLER-ID MODULE-DATE MODULE-FORMATTED-DATE MODULE-PATH MODULE-SOURCE MODULE-TIME
        MONETARY-DECIMAL-POINT MONETARY-THOUSANDS-SEPARATOR NUMERIC-DECIMAL-POINT
        NUMERIC-THOUSANDS-SEPARATOR ULENGTH UPOS USUBSTR USUPPLEMENTARY UUID4 UVALID UWIDTH
    """),
}
