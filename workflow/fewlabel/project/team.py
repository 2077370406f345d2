"""Who works on a project: its owner, and the reviewers who were invited with a link of their own.

The store keeps only a hash of each link's token. Changes are made within `State.changing`.
"""

import hashlib
import secrets
from contextlib import closing
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.project.state import State, default_labeller
from fewlabel.project.store.database import Store
from fewlabel.project.store.entries import Labeller
from fewlabel.project.store.schema import VERSION


def new_token() -> str:
    """A secret for a link."""
    return secrets.token_urlsafe(24)


def token_hash(token: str) -> str:
    """What is kept of a token. Tokens are random, so a quick hash will do."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def owner(state: State) -> str:
    """The name under which this machine's user decides."""
    named = state.settings.get("labellers", {}).get(default_labeller())
    owners = (entry.name for entry in state.labellers.values() if entry.role == "owner")
    return state.person(named or next(owners, None))


def set_owner(state: State, name: str) -> None:
    """Have this machine's user decide under a name from now on."""
    name = state.person(name, enrol=True)
    if state.labellers[name].token_hash and not state.labellers[name].revoked:
        raise InputError(f"{name} is an invited reviewer. Choose another name.")
    state.store.query("UPDATE labellers SET role = NULL WHERE role = 'owner'")
    state.store.query("UPDATE labellers SET role = 'owner' WHERE name = ?", [name])
    state.store.set(labellers=state.settings.get("labellers", {}) | {default_labeller(): name})
    state.refresh()


def reviewers(state: State) -> list[Labeller]:
    """All who were ever invited, with those whose link is revoked."""
    return [entry for entry in state.labellers.values() if entry.role == "reviewer"]


def people(state: State) -> list[str]:
    """The owner, the reviewers, and anyone else who has decided."""
    deciders = {decision.labeller for decision in state.log}
    others = (
        n for n, entry in state.labellers.items() if entry.role == "reviewer" or n in deciders
    )
    return list(dict.fromkeys([owner(state), *others]))


def invite(state: State, name: str) -> str:
    """Make a person a reviewer, and return their link's token. An earlier link of theirs ends."""
    if not name.strip():
        raise InputError("Give the name of the person to invite.")
    if (name := state.person(name, enrol=True)) == owner(state):
        raise InputError(f"{name} is the owner's name. Give your colleague's name.")
    set_owner(state, owner(state))
    change = "UPDATE labellers SET role = 'reviewer', token_hash = ?, revoked = 0 WHERE name = ?"
    state.store.query(change, [token_hash(token := new_token()), name])
    state.refresh()
    return token


def revoke(state: State, name: str) -> None:
    """End a reviewer's link. Their decisions stay."""
    if (name := state.person(name)) not in (entry.name for entry in reviewers(state)):
        raise InputError(f"{name} has not been invited, so there is no link to revoke.")
    state.store.query("UPDATE labellers SET revoked = 1 WHERE name = ?", [name])
    state.refresh()


def reviewer_with(store: Path, token: str) -> str | None:
    """Whose valid token this is. The project is not loaded, so a stranger costs little."""
    select = "SELECT name FROM labellers WHERE token_hash = ? AND role = 'reviewer' AND NOT revoked"
    with closing(Store(store)) as opened:
        found = opened.query(select, [token_hash(token)]) if opened.version == VERSION else []
    return found[0][0] if found else None
