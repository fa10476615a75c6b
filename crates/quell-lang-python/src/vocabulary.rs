//! The words that Python keeps for itself.

const KEYWORDS: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield";

const BUILTINS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable \
    chr classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float \
    format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter \
    len list locals map max memoryview min next object oct open ord pow print property quit range \
    repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip \
    __import__ Ellipsis NotImplemented \
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError \
    BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError \
    ConnectionError ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError \
    EnvironmentError Exception ExceptionGroup FileExistsError FileNotFoundError FloatingPointError \
    FutureWarning GeneratorExit IOError ImportError ImportWarning IndentationError IndexError \
    InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError \
    ModuleNotFoundError NameError NotADirectoryError NotImplementedError OSError OverflowError \
    PendingDeprecationWarning PermissionError ProcessLookupError RecursionError ReferenceError \
    ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError \
    SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError UnboundLocalError \
    UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning \
    UserWarning ValueError Warning ZeroDivisionError";

/// The standard modules that tests are likely to import, which sort before all others.
const STANDARD_MODULES: &str = "__future__ abc argparse array ast asyncio base64 binascii bisect \
    builtins calendar codecs collections concurrent configparser contextlib copy csv ctypes \
    dataclasses datetime decimal doctest email enum errno fractions functools gc glob gzip hashlib \
    heapq html http importlib inspect io ipaddress itertools json logging math multiprocessing \
    numbers operator os pathlib pickle platform pprint queue random re shutil signal socket sqlite3 \
    statistics string struct subprocess sys tempfile textwrap threading time tomllib traceback \
    types typing unicodedata unittest urllib uuid warnings weakref xml zipfile zlib zoneinfo";

/// Whether the words of `$list`, which are split once, include `$word`.
macro_rules! is_among {
    ($word:expr, $list:expr) => {{
        static WORDS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
            std::sync::LazyLock::new(|| $list.split_whitespace().collect());
        WORDS.contains($word)
    }};
}
pub(crate) use is_among;

pub fn is_keyword(name: &str) -> bool {
    is_among!(name, KEYWORDS)
}

pub fn is_builtin(name: &str) -> bool {
    is_among!(name, BUILTINS)
}

pub fn is_standard_module(module: &str) -> bool {
    is_among!(head(module), STANDARD_MODULES)
}

/// Whether `name` can be written as a variable, an attribute or a keyword argument.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && name
            .chars()
            .all(|letter| letter == '_' || letter.is_alphabetic() || letter.is_ascii_digit())
        && !is_keyword(name)
}

/// Whether convention keeps `name` from callers. Special methods such as `__len__` are public.
pub fn is_private(name: &str) -> bool {
    name.starts_with('_') && !(name.starts_with("__") && name.ends_with("__"))
}

/// The first part of a dotted name.
pub fn head(dotted: &str) -> &str {
    dotted.split_once('.').map_or(dotted, |(head, _)| head)
}

/// The last part of a dotted name.
pub fn tail(dotted: &str) -> &str {
    dotted.rsplit_once('.').map_or(dotted, |(_, tail)| tail)
}
