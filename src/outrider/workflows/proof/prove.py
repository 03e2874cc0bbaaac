"""Proving a patch: finding its commands and an environment, comparing its variants there, and keeping the result."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property, partial

from msgspec.structs import replace

from outrider.engine.check.fates import Fate
from outrider.engine.check.proof import Proof
from outrider.engine.digests import digest_of
from outrider.engine.edits import Edits
from outrider.engine.proof.costs import Timings
from outrider.engine.proof.dependencies import version_change
from outrider.engine.proof.hunks import changes_source, code_hunks
from outrider.engine.proof.outcomes import output_tail
from outrider.engine.proof.tampering import find_meddling
from outrider.engine.proof.variants import Variants, changes_only_documents
from outrider.engine.redaction import redact_secrets
from outrider.engine.toolchain.installed import lacks_package
from outrider.harness.environment import Environment, SetupFailedError, open_environment
from outrider.harness.repository import CommitFiles
from outrider.sources.git import Git
from outrider.sources.installed import Installed, find_installed
from outrider.store.cache_version import cache_version
from outrider.store.proofs import PROOFS, TIMINGS, StoredProof, patch_key
from outrider.workflows.proof.comparison import CopyIgnoredError, PatchFacts, compare_variants
from outrider.workflows.proof.plans import ProofSettings, RunPlan, environment_request, plan_runs, tree_of
from outrider.workflows.proof.selection import Selector
from outrider.workflows.proof.session import ProofSession, UnknownResultError

__all__ = ["prove", "prove_in"]


def prove(git: Git, base: str, edits: Edits, fates: Sequence[Fate], settings: ProofSettings) -> Proof:
    """Run the tests on a copy of `base` with and without these edits. `fates` says what they do to the old tests."""
    variants = Variants(CommitFiles(git, base), edits)
    if without_tests := _decided_without_tests(variants):
        return without_tests
    started = time.monotonic()
    installed = find_installed(git)
    key, conditions = patch_key(base, edits), _conditions(settings, installed, fates)
    stored = None if settings.rerun else PROOFS.get(key)
    if stored and stored.conditions == conditions and (stored.proof.whole_suite or not settings.all_tests):
        return replace(stored.proof, remembered=True)

    prover = _Prover(git, base, variants, fates, installed, settings)
    proof = prover.prove()
    seconds, test_seconds = round(time.monotonic() - started, 3), round(prover.test_seconds, 3)
    proof = replace(_redacted(proof), seconds=seconds, test_seconds=test_seconds)
    # What kept the tests from running is usually outside the patch, and may be mended at any time.
    if proof.status != "unknown":
        # A package may be installed where no stamp shows it, so a failure for want of one is not taken on trust.
        PROOFS.put(key, StoredProof(proof, "" if _wants_a_package(proof) else conditions))
    return proof


def prove_in(
    environment: Environment, plan: RunPlan, git: Git, edits: Edits, fates: Sequence[Fate], settings: ProofSettings
) -> Proof:
    """Prove edits to `HEAD` in an environment that the caller has made. Nothing is remembered."""
    variants = Variants(CommitFiles(git, "HEAD"), edits)
    if without_tests := _decided_without_tests(variants):
        return without_tests
    prover = _Prover(git, "HEAD", variants, fates, Installed(git.root, [], [], []), settings)
    session = ProofSession(environment, plan.test, variants, settings.timeout, settings.progress, plan.setup)
    try:
        return _redacted(prover.compare_in(session))
    except UnknownResultError as error:
        return _redacted(_unknown(plan, str(error), error.output))


def _decided_without_tests(variants: Variants) -> Proof | None:
    edits = variants.patched
    if changes_only_documents(edits):
        return Proof(status="not-run", reason="only documents changed" if edits else "nothing changed")
    if meddling := find_meddling(variants):
        return _redacted(Proof(status="unknown", reason=f"their results could not be trusted, since {meddling}"))
    return None


def _wants_a_package(proof: Proof) -> bool:
    return any(lacks_package(failure.output) for failure in proof.failures)


def _redacted(proof: Proof) -> Proof:
    """A command may hold a credential, and so may a test that is named for its command or its parameters."""
    failures = [
        replace(failure, name=redact_secrets(failure.name), detail=redact_secrets(failure.detail))
        for failure in proof.failures
    ]
    return replace(
        proof,
        command=proof.command and redact_secrets(proof.command),
        reason=redact_secrets(proof.reason),
        fixed=tuple(map(redact_secrets, proof.fixed)),
        broken=tuple(map(redact_secrets, proof.broken)),
        already_failing=tuple(map(redact_secrets, proof.already_failing)),
        flaky=tuple(map(redact_secrets, proof.flaky)),
        failures=tuple(failures),
        notes=tuple(map(redact_secrets, proof.notes)),
    )


def _conditions(settings: ProofSettings, installed: Installed, fates: Sequence[Fate]) -> str:
    test, setup = settings.commands
    path = os.environ.get("PATH", "")
    packages = f"{path} {installed.stamp}"
    limits = f"{settings.sandbox} {settings.timeout}"
    return digest_of(test or "", setup or "", limits, packages, repr(fates), cache_version())


@dataclass
class _Prover:
    git: Git
    base: str
    variants: Variants
    fates: Sequence[Fate]
    installed: Installed
    settings: ProofSettings
    test_seconds: float = 0.0

    def prove(self) -> Proof:
        plans = self._plans()
        if not plans:
            return Proof(status="unknown", reason="no test command was found in the repository")
        fresh = [plan for plan in plans if plan.setup]
        versions = version_change(self.variants, plans[0].manifests)
        if not fresh or (versions == "none" and not self.variants.changes_only_versions):
            return self._try_in_turn(plans)
        # The user's own packages are the same with and without such a patch, so they are the last resort.
        proof = self._try_in_turn(fresh)
        if proof.status != "unknown" or plans == fresh:
            return proof
        if versions == "replaces":
            return replace(proof, reason=f"the patch changes the versions of dependencies, and {proof.reason}")
        borrowed, _ = self._try_plan(plans[0])
        return replace(borrowed, notes=(*borrowed.notes, f"the new versions were not installed: {proof.reason}"))

    def _try_in_turn(self, plans: Sequence[RunPlan]) -> Proof:
        best = None
        for plan in plans:
            proof, lacks_packages = self._try_plan(plan)
            # A test that fails for want of a dependency which the patch declares says nothing about the patch.
            if plan is not plans[-1] and _wants_a_package(proof) and self._changes_manifests(plan):
                continue
            if best is None or proof.status != "unknown":
                best = proof
            elif best.status == "unknown":
                # If set-up failed too, the first reason may be the one that can be mended.
                earlier = [f"with your installed packages: {best.reason}"] if plans[0].is_users_own else []
                best = replace(proof, notes=(*proof.notes, *earlier))
            if not self._needs_fresh_setup(plan, proof, lacks_packages):
                break
        assert best is not None
        return best

    def _changes_manifests(self, plan: RunPlan) -> bool:
        return bool(self.variants.manifest_edits) or not set(plan.manifests).isdisjoint(self.variants.patched)

    def _plans(self) -> list[RunPlan]:
        plans = self._plans_under({})
        if not plans and self.variants.test_paths:
            # The patch brings the project's first tests, so the base cannot say how to run them.
            return self._plans_under(self.variants.patched)
        if plans and self.variants.manifest_edits and not any(plan.setup for plan in plans):
            # It may bring the first dependency, which the base sees no need to install.
            plans += [plan for plan in self._plans_under(self.variants.manifest_edits) if plan.setup]
        return plans

    def _plans_under(self, edits: Edits) -> list[RunPlan]:
        tree = tree_of(self.variants.base, edits)
        return plan_runs(tree, list(self.variants.patched), self.settings.commands, self.installed)

    def _needs_fresh_setup(self, plan: RunPlan, proof: Proof, lacks_packages: bool) -> bool:
        if proof.status == "unknown":
            return True
        if plan.setup:
            return False
        if self._changes_manifests(plan) and proof.status == "broken":
            return True
        return lacks_packages and not plan.is_users_own

    def _try_plan(self, plan: RunPlan) -> tuple[Proof, bool]:
        """Return the result under one plan, and whether some test seemed to lack a package."""
        request = environment_request(plan, self.git, self.base, self.variants.patched, self.installed, self.settings)
        try:
            with open_environment(request, self.settings.progress) as environment, ExitStack() as others:
                proof = self._compare(plan, environment, others)
                self._count_seconds(environment)
                return proof, environment.lacks_packages
        except SetupFailedError as error:
            self.test_seconds += error.seconds
            return _unknown(plan, str(error), output_tail(error.output)), False

    def _open_base(self, plan: RunPlan, patched: Environment, stack: ExitStack) -> Environment:
        """Without this, a test that a new version breaks would fail on the base too, and be excused."""
        request = environment_request(plan, self.git, self.base, {}, self.installed, self.settings)
        try:
            environment = stack.enter_context(open_environment(request, self.settings.progress))
        except SetupFailedError as error:
            self.test_seconds += error.seconds
            return patched  # The old versions cannot be had, which may be why the patch changes them.
        stack.callback(self._count_seconds, environment)
        return environment

    def _count_seconds(self, environment: Environment) -> None:
        self.test_seconds += environment.seconds

    def _compare(self, plan: RunPlan, environment: Environment, stack: ExitStack) -> Proof:
        settings = self.settings
        session = ProofSession(environment, plan.test, self.variants, settings.timeout, settings.progress)
        if self.variants.changes_only_versions:
            session.build_command = plan.setup
        elif plan.setup and version_change(self.variants, plan.manifests) != "none":
            session.open_base = cache(partial(self._open_base, plan, environment, stack))
        try:
            return self.compare_in(session)
        except UnknownResultError as error:
            may_need_a_build = isinstance(error, CopyIgnoredError) or environment.has_old_setup
            if session.build_command or not plan.setup or not may_need_a_build:
                return _unknown(plan, str(error), error.output)
        # The tests load what set-up built or installed, so it has to be done again for each variant.
        session.build_command = plan.setup
        try:
            return self.compare_in(session)
        except UnknownResultError as error:
            return _unknown(plan, str(error), error.output)

    def compare_in(self, session: ProofSession) -> Proof:
        timings_key = digest_of(os.fspath(self.git.common_folder), session.command)
        selector = Selector(session, TIMINGS.get(timings_key) or Timings(), self._find_importers)
        proof = compare_variants(session, selector, self._facts, all_tests=self.settings.all_tests)
        TIMINGS.put(timings_key, selector.costs.timings)
        return proof

    @cached_property
    def _facts(self) -> PatchFacts:
        hunks = code_hunks(self.variants)
        return PatchFacts(self.fates, hunks, changes_source(self.variants, hunks))

    def _find_importers(self, paths: Sequence[str]) -> Mapping[str, Sequence[str]]:
        from outrider.workflows.map import find_importers

        self.settings.progress("Finding the related tests", 0, None)
        return find_importers(self.git.root, paths, rev=self.base)


def _unknown(plan: RunPlan, reason: str, output: str) -> Proof:
    return Proof(status="unknown", command=plan.test, reason=reason, output=output)
