"""The names that tools give to their files: generated code, lock files, manifests, settings and documents.

Every function takes a file's name in lower case, without its folders.
"""

import re

__all__ = [
    "DOCUMENT_ENDINGS",
    "DOCUMENT_FOLDERS",
    "GENERATED_DART",
    "GENERATED_FOLDERS",
    "JAVASCRIPT",
    "LOCKFILES",
    "MANIFESTS",
    "VENDORED_FOLDERS",
    "expand",
    "is_generated",
    "is_minified",
    "is_settings",
    "name_set",
]


def expand(patterns: str) -> tuple[str, ...]:
    """Split at whitespace, and write out `{a,b}` as a shell would."""
    words: list[str] = []
    for pattern in patterns.split():
        head, brace, rest = pattern.partition("{")
        if not brace:
            words.append(pattern)
            continue
        choices, _, tail = rest.partition("}")
        for choice in choices.split(","):
            words.extend(expand(head + choice + tail))
    return tuple(words)


def name_set(patterns: str) -> frozenset[str]:
    return frozenset(expand(patterns))


JAVASCRIPT = "ts,tsx,mts,cts,js,jsx,mjs,cjs"

_MINIFIED = re.compile(r"\.min\.[a-z0-9]+\Z")

GENERATED_FOLDERS = name_set("generated __generated__")
_GENERATED_NAME = re.compile(r"\.gen(?:erated)?\..|\Aworker-configuration\.d\.ts\Z", re.DOTALL)
GENERATED_DART = expand(".{g,freezed,gr}.dart")
_GENERATED_ENDINGS = GENERATED_DART + expand(f"""
    .pb.{{go,ts,js,cc,h,swift,dart,kt,cs,rs,ex,erl,hrl,cr,hs,scala,java}} .grpc.swift grpckt.kt grpc.{{java,cs,php}}
    grpcstub.php .pbgrpc.dart .{{pbobjc,pbrpc}}.{{h,m}} _pb2{{,_grpc}}.{{py,pyi}}
    _pb.{{rb,php,nim,lua,pm,rs,js,ts,d.ts}} .{{designer,g}}.cs
    .{{{JAVASCRIPT},vue,svelte,astro,mdx,scss,sass,less,html,svg,css,wasm}}.map
""")

VENDORED_FOLDERS = name_set("vendor vendored third_party third-party node_modules bower_components jspm_packages")

LOCKFILES = name_set("""
    {bun,cargo,chart,composer,conan,deno,flake,gemfile,gopkg,mix,pdm,pipfile,pixi,podfile,poetry,pubspec}.lock
    {rebar,renv,shard,uv,yarn}.lock bun.lockb package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json
    go.sum go.work.sum gradle.lockfile {package,cartfile}.resolved
""")
MANIFESTS = name_set("""
    {package,composer,deno,elm}.json deno.jsonc {cargo,pyproject}.toml go.{mod,work} requirements.txt setup.{py,cfg}
    pipfile gemfile podfile build.{gradle,gradle.kts,sbt} pom.xml pubspec.yaml mix.exs package.swift conanfile.{txt,py}
    {shard,environment}.yml rebar.config deps.edn project.clj
""")

_CONFIG_NAMES = name_set("""
    {docker,make,just,caddy,earth,proc,jenkins}file .editorconfig .{node,python,ruby}-version .tool-versions
    .gitattributes .{git,docker,npm,stylelint,vercel,helm,gcloud}ignore
    {turbo,nx,lerna,biome,renovate,vercel,railway}.json biome.jsonc {mise,netlify,fly,.gitleaks}.toml
    {pnpm-workspace,.pre-commit-config,render,skaffold,buf}.yaml {dependabot,.gitlab-ci,azure-pipelines}.yml
    {lefthook,codecov,.codecov,taskfile}.{yml,yaml} {,docker-}compose{,.override}.{yml,yaml}
    cmakelists.txt meson.build {build,module}.bazel
""")
_CONFIG_BEGINNINGS = expand("""
    tsconfig jsconfig {jest,vitest,vite,webpack,rollup,postcss,tailwind,next}.config .env .eslint .prettier .babel
    wrangler.
""")
_CONFIG_NAME = re.compile(r"(?:\.rc|\.(?:config|rc)\.[a-z0-9]+|\A\.[^.]+rc)\Z")
_CI_FILE = re.compile(r"(?:\A|/)(?:\.github/workflows/[^/]+|\.circleci/config)\.ya?ml\Z")

DOCUMENT_FOLDERS = name_set("doc docs")
DOCUMENT_ENDINGS = expand(".{md,mdx,markdown,rst,adoc,asciidoc}")


def is_minified(name: str) -> bool:
    return bool(_MINIFIED.search(name))


def is_generated(name: str) -> bool:
    return name.endswith(_GENERATED_ENDINGS) or bool(_GENERATED_NAME.search(name))


def is_settings(folder: str, name: str) -> bool:
    """Return whether a file configures a tool. Its folder matters only for the files of CI."""
    if name in _CONFIG_NAMES or name.startswith(_CONFIG_BEGINNINGS) or _CONFIG_NAME.search(name):
        return True
    return name.endswith((".yml", ".yaml")) and bool(_CI_FILE.search(f"{folder.lower()}/{name}"))
