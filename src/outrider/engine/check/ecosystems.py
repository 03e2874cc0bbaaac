"""How each language imports a package, and where it declares one."""

import re
import sys
from dataclasses import dataclass, field

from outrider.engine.check.patterns import Regex

__all__ = ["ECOSYSTEMS", "Ecosystem"]


@dataclass(frozen=True)
class Ecosystem:
    imports: Regex
    """Captures the package that a line imports."""
    standard: Regex
    """The packages that come with the language."""
    manifests: Regex
    dependency_list: Regex
    """A line of a manifest that opens or belongs to its dependencies."""
    usage: str
    """A POSIX extended regular expression, for git, that matches a line which uses the package `{}`."""
    declarations: Regex = field(default_factory=Regex)
    """Captures a name that a line of code makes local."""
    aliases: str = ""
    """Each is `import=distribution`, where the two share no word."""
    parts: Regex = field(default_factory=Regex)
    """Captures the pieces of a package's name that a manifest may know it by."""
    spelling: str = r"(?<![a-z0-9]){}(?![a-z])"
    """A regular expression for the package `{}` in a manifest."""
    owner: Regex = field(default_factory=Regex)
    """Captures the piece of a package's name that it shares with all others of its project."""

    def package_of(self, line: str) -> str:
        name = self.imports.capture(line)
        return "" if self.standard.search(name) else name

    def normalise(self, text: str) -> str:
        return text.lower().replace("_", "-")

    def is_declared(self, name: str, manifests: str) -> bool:
        pairs = (alias.split("=") for alias in self.aliases.split())
        aliases = (distribution for package, distribution in pairs if f"{name}.".startswith(f"{package}."))
        spellings = (re.escape(self.normalise(spelling)) for spelling in (name, *aliases, *self.parts.captures(name)))
        return bool(re.search(self.spelling.format(f"(?:{'|'.join(spellings)})"), manifests))


def _one_of(names: str) -> str:
    return f"^(?:{'|'.join(names.split())})$"


# POSIX has no `\b`, and git on macOS has nothing but POSIX.
_WORD_START = "(^|[^A-Za-z0-9_])"
_WORD_END = "([^A-Za-z0-9_]|$)"
_NODE = """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
    string_decoder timers tls tty url util v8 vm wasi worker_threads zlib bun vscode electron k6
    src app lib components utils hooks pages types config test tests shared"""
_RUBY = """English base64 benchmark bigdecimal bundler cgi coverage csv date delegate digest drb erb etc expect
    fileutils find forwardable io ipaddr irb json logger matrix minitest monitor mutex_m net nkf objspace observer
    open-uri open3 openssl optparse ostruct pathname pp prettyprint prime prism pstore psych pty rake rbconfig rdoc
    readline resolv ripper rubygems securerandom set shellwords singleton socket stringio strscan syslog tempfile test
    thread time timeout tmpdir tsort uri weakref yaml zlib fcntl fiber \\w+_helper helper active_\\w+ action_\\w+"""
_JAVA_OWNER = r"(?:org\.apache|com\.google|\w+\.github|\w+)\.\w+"
_CRATES = (
    "anyhow|base64|chrono|itertools|lazy_static|once_cell|rand|rayon|regex|reqwest|serde_json|serde_yaml|tempfile"
    "|thiserror|tokio|uuid"
)

ECOSYSTEMS = {
    "python": Ecosystem(
        imports=Regex(r"^import (\w+)", r"^from (\w+)[\w.]* import "),
        standard=Regex(
            _one_of(" ".join(sorted(sys.stdlib_module_names))),
            _one_of("_typeshed annotationlib compression setuptools pkg_resources pip pytest tests? conftest src app"),
        ),
        manifests=Regex(
            r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml"
            r"|[\w.-]*requirements[\w./-]*\.(?:txt|in))$"
        ),
        dependency_list=Regex(
            r"^(?:dependencies|install_requires) ?=|^\[(?:tool\.poetry\.dependencies|packages)\]"
            r"|^\"?[\w.\[\]-]+[=>~]=\d"
        ),
        usage=f"^[ \t]*(import|from) {{}}{_WORD_END}",
        aliases="""PIL=pillow bs4=beautifulsoup4 cv2=opencv sklearn=scikit-learn skimage=scikit-image attr=attrs
            Crypto=pycryptodome OpenSSL=pyopenssl MySQLdb=mysqlclient git=gitpython rest_framework=djangorestframework
            google=protobuf grpc=grpcio fitz=pymupdf dns=dnspython bson=pymongo win32api=pywin32 mpl_toolkits=matplotlib
            werkzeug=flask jinja2=flask markupsafe=jinja2 starlette=fastapi pydantic=fastapi botocore=boto3
            psycopg2=psycopg urllib3=requests _pytest=pytest ruamel=ruamel.yaml asgiref=django""",
        spelling=r"(?<![a-z0-9])(?:py)?{}(?![a-z])",
    ),
    "javascript": Ecosystem(
        imports=Regex(
            r"""(?:^(?:import|export|\})(?! type ).*\bfrom |^import |\b(?:require|import)\()["']"""
            r"""((?:@[\w.-]+/)?\w[\w.-]*)["'/]"""
        ),
        standard=Regex(_one_of(_NODE), r"^@(?:app|src|lib|components|utils|shared|jest)/"),
        manifests=Regex(r"(?:^|/)(?:package\.json|deno\.jsonc?|[jt]sconfig[\w.]*\.json)$"),
        dependency_list=Regex(r"^\"dependencies\":|^\"[@\w/.-]+\": \"[\^~]\d"),
        usage=r"""(from|import|require[(]|module) ?["']{}["'/]""",
        spelling=r'"{}["/]',
    ),
    "go": Ecosystem(
        imports=Regex(
            r"""^(?:import )?(?:[\w.]+ )?"((?:github\.com|gitlab\.com|golang\.org)/[\w.-]+/[\w.-]+"""
            r"""|[\w-]+(?:\.[\w-]+)+/[\w.-]+)[\w./-]*"$"""
        ),
        standard=Regex(),
        manifests=Regex(r"(?:^|/)go\.(?:mod|work)$"),
        dependency_list=Regex(r"^require\b"),
        usage=r'"{}["/]',
    ),
    "rust": Ecosystem(
        imports=Regex(r"^(?:pub )?(?:use (?:::)?|extern crate )([a-z]\w*)", rf"(?<![\w:])({_CRATES})::"),
        standard=Regex(_one_of("std core alloc crate self super proc_macro test")),
        manifests=Regex(r"(?:^|/)Cargo\.toml$"),
        dependency_list=Regex(r"^\[dependencies\]"),
        spelling=r"(?<![\w-]){}(?![\w-])",
        usage=f"{_WORD_START}((mod|as) {{0}}{_WORD_END}|{{0}}::)",
        declarations=Regex(r"\bmod (\w+)", r"^use .*(?:::|\{|, | as )(\w+)(?=[;,}]|::\{self)"),
    ),
    "java": Ecosystem(
        imports=Regex(
            r"^import (?:static )?((?:org\.apache\.commons|com\.google|[a-z]\w*)(?:\.[a-z]\w*){1,2}|[a-z]\w*)\."
        ),
        standard=Regex(r"^(?:javax?|jdk|sun|com\.sun|org\.w3c|org\.xml|android|org\.junit|jakarta)\b"),
        manifests=Regex(r"(?:^|/)(?:pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml)$"),
        dependency_list=Regex(r"^<dependenc(?:y|ies)>|^dependencies ?\{|^implementation\b"),
        usage=f"^(import|package) (static )?{{}}{_WORD_END}",
        owner=Regex(_JAVA_OWNER),
        aliases="""com.google.common=guava org.slf4j=logback org.slf4j=spring-boot com.fasterxml=spring-boot
            org.hamcrest=junit org.mockito=starter-test org.assertj=starter-test""",
        parts=Regex(r"^(?:org\.apache(?:\.commons)?|com\.google|com\.fasterxml|com\.github)\.([a-z]+)", r"^\w+\.(\w+)"),
    ),
    "ruby": Ecosystem(
        imports=Regex(r"""^require[ (]["'](\w[\w-]*)"""),
        standard=Regex(_one_of(_RUBY)),
        manifests=Regex(r"(?:^|/)(?:Gemfile|gems\.rb|[\w-]+\.gemspec)$"),
        dependency_list=Regex(r"^gem |add_(?:runtime_)?dependency"),
        usage=r"""require[ (]["']{}["'/]""",
        aliases="zip=rubyzip rack=rails rack=sinatra",
    ),
}
