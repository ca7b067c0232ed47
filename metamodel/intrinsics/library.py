"""The intrinsics that come from C's library. Operands are positional.

Where the function writes through a pointer, the operand is the place that it points to.
"""

from cognir.metamodel.intrinsics.signature import declare

_MATH = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs
    fdim floor fma fmax fmin fmod hypot ldexp lgamma llrint llround log log10 log1p log2 lrint
    lround nearbyint pow remainder rint round sin sinh sqrt tan tanh tgamma trunc
"""
_BITS = "popcount parity clz ctz ffs"

LIBRARY = {
    **declare("printf", "format value"),
    **declare("fprintf", "stream format value"),
    **declare("sprintf", "into:w format value"),
    **declare("snprintf", "into:w size format value"),
    **declare("vprintf", "format arguments"),
    **declare("vfprintf", "stream format arguments"),
    **declare("vsprintf", "into:w format arguments"),
    **declare("vsnprintf", "into:w size format arguments"),
    **declare("scanf", "format into:w"),
    **declare("fscanf", "stream format into:w"),
    **declare("sscanf", "text format into:w"),
    **declare("puts putchar putchar_unlocked perror getchar getchar_unlocked"),
    **declare("fputs fputc putc putc_unlocked ungetc", "value stream"),
    **declare("fgetc getc getc_unlocked fclose fflush feof ferror clearerr rewind ftell", "stream"),
    **declare("fseek setbuf setvbuf", "stream value"),
    **declare("gets", "into:w"),
    **declare("fgets", "into:w size stream"),
    **declare("getline", "into:rw size:rw stream"),
    **declare("fread", "into:w size count stream"),
    **declare("fwrite", "value size count stream"),
    **declare("read", "descriptor into:w size"),
    **declare("write", "descriptor value size"),
    **declare("fopen freopen", "path mode stream"),
    **declare("remove"),
    **declare("exit _exit _Exit", "status"),
    **declare("abort assert malloc calloc realloc alloca free rand srand random srandom clock"),
    **declare("time", "into:w"),
    **declare("abs labs llabs div ldiv lldiv atoi atol atoll atof"),
    **declare("strtol strtoll strtoul strtoull strtod strtof strtold", "text end:w base"),
    **declare("qsort", "table:rw count size comparison"),
    **declare("bsearch", "key table count size comparison"),
    **declare("strcpy strncpy memcpy memmove memset bzero", "into:w value"),
    **declare("strcat strncat strtok", "into:rw value"),
    **declare("strlen strnlen strcmp strncmp strcasecmp strncasecmp memcmp strdup strndup"),
    **declare("strchr strrchr strstr strpbrk strspn strcspn memchr"),
    **declare("isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace"),
    **declare("isupper isxdigit tolower toupper isnan isinf isfinite signbit"),
    **declare(" ".join(name + suffix for name in _MATH.split() for suffix in ("", "f", "l"))),
    **declare("modf frexp", "value into:w"),
    **declare(
        " ".join(f"__builtin_{n}{suffix}" for n in _BITS.split() for suffix in ("", "l", "ll"))
    ),
    # A va_list is a pointer. `va_arg` gives the next argument in the node's type.
    **declare("va_start", "list:w"),
    **declare("va_arg", "list:rw"),
}
