"""`dyeline policy`."""

from pathlib import Path
from typing import Annotated, cast

import typer

from dyeline.cli.session import AssetArgument, NamespaceOption, session_of
from dyeline.model.errors import BadInputError, ConflictError
from dyeline.model.segments import segment

app = typer.Typer()
policy = typer.Typer(help="Write, test, apply and explain access policies.", no_args_is_help=True)
app.add_typer(policy, name="policy")

Folder = Annotated[Path, typer.Argument(help="With *.cedar files, and test cases in *.yaml.", metavar="FOLDER")]
PolicyName = Annotated[str, typer.Argument(metavar="POLICY")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Change nothing, and show who would gain and lose access.")]
Previewed = Annotated[str | None, typer.Option(help="Keep a dry run's preview to this namespace.")]
Note = Annotated[str, typer.Option(help="Why, for the history.", show_default=False)]
IfVersion = Annotated[int | None, typer.Option(min=0, help="Refuse unless this is still the latest version.")]


@policy.command()
def init(context: typer.Context, folder: Folder) -> None:
    """Write a starter set for GDPR and HIPAA, with its test cases."""
    from dyeline.cli.output import say
    from dyeline.demo.parts.policies import STARTER
    from dyeline.governance.policy.authoring.folder import copy_folder

    names = copy_folder(STARTER, folder)
    session_of(context).show({"files": names}, lambda _: say(*(f"Wrote {folder / name}" for name in names)))


@policy.command("test")
def run_tests(context: typer.Context, folder: Folder) -> None:
    """Validate a folder and run its test cases. Exit status 1 if one fails. Made-up cases need no server."""
    from dyeline.cli.policy_text import show_tests
    from dyeline.governance.policy.authoring.cases import read_suite
    from dyeline.governance.policy.authoring.folder import read_folder
    from dyeline.governance.policy.authoring.trials import run_offline

    session, found = session_of(context), read_folder(folder)
    if (suite := read_suite(found.tests)).needs_a_server:
        report = session.server.request("POST", "policy-tests", json={"policies": found.policies, "tests": found.tests})
    else:
        report = run_offline(found, suite)
    if not report["cases"]:
        raise BadInputError(f"the policies are valid, but {folder} holds no test case", hint="add some in a .yaml file")
    session.show(report, show_tests)
    if report["failed"]:
        raise typer.Exit(1)


@policy.command()
def apply(
    context: typer.Context,
    folder: Folder,
    dry_run: DryRun = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the policies that are not in the folder.")] = False,
    note: Note = "",
    if_version: IfVersion = None,
    namespace: Previewed = None,
) -> None:
    """Store a folder's policies as one version. Exit status 1, and no change, if a test case fails."""
    from dyeline.cli.policy_text import show_applied
    from dyeline.governance.policy.authoring.folder import read_folder
    from dyeline.model.answers.policies import AppliedPolicies

    session, found = session_of(context), read_folder(folder)
    change = {"policies": found.policies, "tests": found.tests, "prune": prune}
    manner = {"dry_run": dry_run, "note": note, "version": if_version, "namespace": namespace}
    try:
        result = session.server.request("POST", "policy-versions", json=change | manner)
    except ConflictError as error:
        if "result" not in error.details:
            raise
        result = cast(AppliedPolicies, error.details["result"])
    session.show(result, show_applied)
    if result["tests"]["failed"]:
        raise typer.Exit(1)


@policy.command("list")
def list_policies(context: typer.Context) -> None:
    """The policies in force."""
    from dyeline.cli.policy_text import show_policies

    session = session_of(context)
    session.show_all(items := list(session.server.items("policies")), lambda _: show_policies(items))


@policy.command()
def show(
    context: typer.Context,
    name: PolicyName,
    at: Annotated[int | None, typer.Option(min=1, help="As it was in this version.")] = None,
) -> None:
    """A policy's text."""
    session = session_of(context)
    found = session.server.get(f"policies/{segment(name)}", version=at)
    session.show(found, lambda _: typer.echo(found["text"].encode(), nl=not found["text"].endswith("\n")))


@policy.command()
def remove(context: typer.Context, name: PolicyName, note: Note = "") -> None:
    """Remove a policy. The history keeps it."""
    session = session_of(context)
    session.server.request("DELETE", f"policies/{segment(name)}", {"note": note})
    session.confirm(f"Removed {name}")


@policy.command()
def history(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[POLICY]", help="Only the versions that changed it.")] = None,
) -> None:
    """The versions of the policies, the newest first."""
    from dyeline.cli.policy_text import show_history

    session = session_of(context)
    session.show_all(items := list(session.server.items("policy-versions", policy=name)), lambda _: show_history(items))


@policy.command()
def diff(
    context: typer.Context,
    version: Annotated[int, typer.Argument(min=1)],
    since: Annotated[int | None, typer.Option(min=0, help="Compare with this, and not the version before.")] = None,
) -> None:
    """What a version changed."""
    from dyeline.cli.policy_text import show_version

    session = session_of(context)
    session.show(session.server.get(f"policy-versions/{version}", since=since), show_version)


@policy.command()
def rollback(
    context: typer.Context,
    version: Annotated[int, typer.Argument(min=1)],
    dry_run: DryRun = False,
    note: Note = "",
    if_version: IfVersion = None,
    namespace: Previewed = None,
) -> None:
    """Make a new version that equals an old one."""
    from dyeline.cli.policy_text import show_applied

    session = session_of(context)
    manner = {"dry_run": dry_run, "note": note, "version": if_version, "namespace": namespace}
    session.show(session.server.request("POST", f"policy-versions/{version}/rollback", json=manner), show_applied)


@policy.command()
def explain(
    context: typer.Context,
    name: AssetArgument,
    user: Annotated[str | None, typer.Option(help="One user, and not all of them.")] = None,
    column: Annotated[str | None, typer.Option(help="One column, and not all of them.")] = None,
    purpose: Annotated[str | None, typer.Option(help="As the reader would state it.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Who can read an asset's columns, and why."""
    from dyeline.cli.policy_text import show_access, show_readers

    session = session_of(context)
    path = f"assets/{session.asset(name, namespace)['id']}/verdicts"
    if user is None:
        users = list(session.server.items(f"{path}/users", column=column, purpose=purpose))
        session.show_all(users, lambda _: show_readers(users))
    else:
        session.show(session.server.get(path, user=user, column=column, purpose=purpose), show_access)
