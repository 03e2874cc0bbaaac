"""What kind of file a path names, judged by the path alone."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from outrider.engine.records import Record

__all__ = ["Category", "PathClass", "classify_path", "is_noise"]

Category = Literal[
    "minified", "generated", "vendored", "lockfile", "dependency_manifest", "config", "test", "docs", "source", "other"
]


class PathClass(Record, frozen=True):
    category: Category
    is_test: bool
    is_code: bool
    """Program text that is no test, whatever its category: `vendor/a.go` and `setup.py` are code."""

    @property
    def is_padding(self) -> bool:
        return self.category in ("minified", "generated", "vendored")


def _expand(patterns: str) -> tuple[str, ...]:
    """Split at whitespace and write out `{a,b}` as a shell would."""
    words: list[str] = []
    for pattern in patterns.split():
        head, brace, rest = pattern.partition("{")
        choices, _, tail = rest.partition("}")
        words += _expand(" ".join(head + choice + tail for choice in choices.split(","))) if brace else [pattern]
    return tuple(words)


def _names(patterns: str) -> frozenset[str]:
    return frozenset(_expand(patterns))


_JS = "ts,tsx,mts,cts,js,jsx,mjs,cjs"

_TEST_FOLDERS = _names("test tests spec __tests__ __snapshots__")
_TEST_ENDINGS = _expand(f".{{test,spec}}.{{{_JS},py,rb,rs}}")
_TEST_ENDINGS_AFTER_A_STEM = _expand(f"_test.{{go,py,rb,dart}} _spec.rb .{{cy,e2e}}.{{{_JS}}}")
_TEST_CLASS = re.compile(r"\w*(?:Tests?|Spec)\.(?:java|kts?|scala|cs|swift|groovy|php)", re.ASCII)

_CODE_ENDINGS = _expand(
    f".{{{_JS},py,rb,rs,kt,kts,scala,java,cs,swift,groovy,go,sql,php,cpp,cc,c,h,hpp,m,vue,svelte,astro,dart}}"
)
_MINIFIED = re.compile(r"\.min\.[a-z0-9]+\Z")

_GENERATED_FOLDERS = _names("generated __generated__")
_GENERATED_NAME = re.compile(r"\.gen(?:erated)?\..|\Aworker-configuration\.d\.ts\Z", re.DOTALL)
_GENERATED_DART = _expand(".{g,freezed,gr}.dart")
_GENERATED_ENDINGS = _GENERATED_DART + _expand(f"""
    .pb.{{go,ts,js,cc,h,swift,dart,kt,cs,rs,ex,erl,hrl,cr,hs,scala,java}} .grpc.swift grpckt.kt grpc.{{java,cs,php}}
    grpcstub.php .pbgrpc.dart .{{pbobjc,pbrpc}}.{{h,m}} _pb2{{,_grpc}}.{{py,pyi}}
    _pb.{{rb,php,nim,lua,pm,rs,js,ts,d.ts}} .{{designer,g}}.cs
    .{{{_JS},vue,svelte,astro,mdx,scss,sass,less,html,svg,css,wasm}}.map
""")

_VENDORED_FOLDERS = _names("vendor vendored third_party third-party node_modules bower_components jspm_packages")

_LOCKFILES = _names("""
    {bun,cargo,chart,composer,conan,deno,flake,gemfile,gopkg,mix,pdm,pipfile,pixi,podfile,poetry,pubspec}.lock
    {rebar,renv,shard,uv,yarn}.lock bun.lockb package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json
    go.sum go.work.sum gradle.lockfile {package,cartfile}.resolved
""")
_DEPENDENCY_MANIFESTS = _names("""
    {package,composer,deno,elm}.json deno.jsonc {cargo,pyproject}.toml go.{mod,work} requirements.txt setup.{py,cfg}
    pipfile gemfile podfile build.{gradle,gradle.kts,sbt} pom.xml pubspec.yaml mix.exs package.swift conanfile.{txt,py}
    {shard,environment}.yml rebar.config deps.edn project.clj
""")

_CONFIG_NAMES = _names("""
    {docker,make,just,caddy,earth,proc,jenkins}file .editorconfig .{node,python,ruby}-version .tool-versions
    .gitattributes .{git,docker,npm,stylelint,vercel,helm,gcloud}ignore
    {turbo,nx,lerna,biome,renovate,vercel,railway}.json biome.jsonc {mise,netlify,fly,.gitleaks}.toml
    {pnpm-workspace,.pre-commit-config,render,skaffold,buf}.yaml {dependabot,.gitlab-ci,azure-pipelines}.yml
    {lefthook,codecov,.codecov,taskfile}.{yml,yaml} {,docker-}compose{,.override}.{yml,yaml}
    cmakelists.txt meson.build {build,module}.bazel
""")
_CONFIG_BEGINNINGS = _expand("""
    tsconfig jsconfig {jest,vitest,vite,webpack,rollup,postcss,tailwind,next}.config .env .eslint .prettier .babel
    wrangler.
""")
_CONFIG_NAME = re.compile(r"(?:\.rc|\.(?:config|rc)\.[a-z0-9]+|\A\.[^.]+rc)\Z")
_CI_FILE = re.compile(r"(?:\A|/)(?:\.github/workflows/[^/]+|\.circleci/config)\.ya?ml\Z")

_DOCS_FOLDERS = _names("doc docs")
_DOCS_ENDINGS = _expand(".{md,mdx,markdown,rst,adoc,asciidoc}")

_NOISE_FOLDERS = _VENDORED_FOLDERS | _names("dist build out coverage")
_NOISE_ENDINGS = _expand(".{min.js,min.css,map,snap}")


class _Folder(NamedTuple):
    generated: bool
    vendored: bool
    test: bool
    docs: bool


def classify_path(path: str) -> PathClass:
    """The category of a file, and whether it is a test or code."""
    folder_path, _, spelled = path.replace("\\", "/").rpartition("/")
    folder, name = _classify_folder(folder_path), spelled.lower()
    is_test = folder.test or _is_test_name(name) or bool(_TEST_CLASS.fullmatch(spelled))
    is_code = not is_test and name.endswith(_CODE_ENDINGS) and not name.endswith(_GENERATED_DART)
    category: Category
    if _MINIFIED.search(name):
        category = "minified"
    elif folder.generated or name.endswith(_GENERATED_ENDINGS) or _GENERATED_NAME.search(name):
        category = "generated"
    elif folder.vendored:
        category = "vendored"
    elif name in _LOCKFILES:
        category = "lockfile"
    elif name in _DEPENDENCY_MANIFESTS:
        category = "dependency_manifest"
    elif _is_config(folder_path, name):
        category = "config"
    elif is_test:
        category = "test"
    elif folder.docs or name.endswith(_DOCS_ENDINGS):
        category = "docs"
    else:
        category = "source" if is_code else "other"
    return PathClass(category, is_test, is_code)


def is_noise(path: str) -> bool:
    """Whether tools write this file, so that two changes to it need not be the same work."""
    *folders, name = path.replace("\\", "/").lower().split("/")
    return name in _LOCKFILES or name.endswith(_NOISE_ENDINGS) or not _NOISE_FOLDERS.isdisjoint(folders)


@lru_cache(maxsize=1024)
def _classify_folder(path: str) -> _Folder:
    names = set(path.lower().split("/"))
    kinds = (_GENERATED_FOLDERS, _VENDORED_FOLDERS, _TEST_FOLDERS, _DOCS_FOLDERS)
    return _Folder(*(not names.isdisjoint(kind) for kind in kinds))


def _is_test_name(name: str) -> bool:
    return (
        (name.startswith("test_") and name.endswith(".py"))
        or name.endswith(_TEST_ENDINGS)
        or name.endswith(_TEST_ENDINGS_AFTER_A_STEM, 1)
    )


def _is_config(folder: str, name: str) -> bool:
    return (
        name in _CONFIG_NAMES
        or name.startswith(_CONFIG_BEGINNINGS)
        or bool(_CONFIG_NAME.search(name))
        or (name.endswith((".yml", ".yaml")) and bool(_CI_FILE.search(f"{folder.lower()}/{name}")))
    )
