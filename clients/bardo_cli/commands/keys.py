"""Pairing a client with a daemon on another machine. Only public keys are ever printed."""

import re
import shlex
import socket

import click

from bardo_cli.output.printing import print_json, say
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Home
from bardo_proto.transport.hostport import HostPort
from bardo_proto.transport.keys import Grant, Keyring, public_key


@click.group()
def keys() -> None:
    """Pair with a daemon on another machine, or choose who may reach this one.

    \b
    1. On the client:  bardo keys pair tcp://HOST:PORT DAEMON_KEY
    2. On the daemon:  bardo keys allow NAME CLIENT_KEY

    `bardo daemon --listen` logs the first command, and the first prints the second.
    """


def _keyring() -> Keyring:
    return Keyring(Home.default().keys)


@click.argument("address")
@click.argument("daemon_key")
def _pair(address: str, daemon_key: str) -> None:
    """On the client: trust the daemon at ADDRESS, and print the command that lets us in."""
    daemon = HostPort.to_dial(address)
    key = public_key(daemon_key)
    keyring = _keyring()
    if key == keyring.own("client").public:
        raise BardoError("that is this client's own key: run `bardo keys show` on the daemon")
    replaced = keyring.daemons().get(str(daemon), key) != key
    keyring.pair(daemon, key)
    say(f"Paired with {daemon}{', in place of its earlier key' if replaced else ''}.")
    _tell("On the daemon's machine, run this (add --emit to send events too):", _allow_us(keyring))
    _tell("Then, here:", f"bardo watch --connect {shlex.quote(str(daemon))}")


@click.argument("name")
@click.argument("client_key")
@click.option("--emit", is_flag=True, help="It may send events and change bookmarks too.")
def _allow(name: str, client_key: str, emit: bool) -> None:
    """On the daemon: let a client view. Allow it again to change its rights."""
    grant = Grant(name, public_key(client_key), emit)
    keyring = _keyring()
    if grant.key == keyring.own("daemon").public:
        raise BardoError("that is this daemon's own key: run `bardo keys show` on the client")
    keyring.allow(grant)
    say(f"{name} may {_rights(grant)}. A daemon that runs with --listen needs no restart.")
    _tell("If the client is not paired yet, run this on it:", _pair_with_us(keyring))
    _tell("Then, on the client:", "bardo watch --connect tcp://HOST:PORT")


@click.argument("name")
def _revoke(name: str) -> None:
    """On the daemon: cut a client off, by its name or its key."""
    for grant in _keyring().revoke(name):
        say(f"{grant.name} is revoked. A running daemon cuts it off within a second.")
        again = f"bardo keys allow {'--emit ' if grant.may_emit else ''}{grant.name} {grant.key}"
        _tell("To undo this:", again)


@click.argument("address")
def _forget(address: str) -> None:
    """On the client: stop trusting the daemon at ADDRESS."""
    _keyring().forget(daemon := HostPort.to_dial(address))
    say(f"No longer paired with {daemon}. To close its side, run `bardo keys revoke` there.")


@click.option("--json", "as_json", is_flag=True, help="For programs.")
def _list(as_json: bool) -> None:
    """List the clients that are allowed here, and the daemons that we are paired with."""
    keyring = _keyring()
    grants = keyring.grants().values()
    daemons = keyring.daemons()
    if as_json:
        print_json({"allowed": [grant._asdict() for grant in grants], "daemons": daemons})
        return
    say("Clients allowed here:" if grants else "No client is allowed here: see `bardo keys allow`.")
    width = max((len(grant.name) for grant in grants), default=0)
    for grant in grants:
        say(f"  {grant.name:<{width}}  {_rights(grant):<13}  {grant.key}")
    say("Paired with:" if daemons else "Paired with no daemon: see `bardo keys pair`.")
    for address, key in daemons.items():
        say(f"  {address}  {key}")


@click.option("--json", "as_json", is_flag=True, help="For programs.")
def _show(as_json: bool) -> None:
    """Print this home's public keys, in the commands that use them."""
    keyring = _keyring()
    if as_json:
        print_json({"daemon": keyring.own("daemon").public, "client": keyring.own("client").public})
        return
    say(f"The keys of {Home.default().path}")
    _tell("To reach a daemon here, run this on the client:", _pair_with_us(keyring))
    _tell("To let us reach a daemon elsewhere, run this on its machine:", _allow_us(keyring))


def _rights(grant: Grant) -> str:
    return "view and emit" if grant.may_emit else "view"


def _pair_with_us(keyring: Keyring) -> str:
    return f"bardo keys pair tcp://HOST:PORT {keyring.own('daemon').public}"


def _allow_us(keyring: Keyring) -> str:
    name = "-".join(re.findall("[A-Za-z0-9]+", socket.gethostname().split(".")[0]))[:63]
    return f"bardo keys allow {name or 'client'} {keyring.own('client').public}"


def _tell(lead: str, command: str) -> None:
    for line in ("", lead, f"  {command}"):
        say(line)


# Not as decorators: a command that this module names becomes one of `bardo` itself.
for _action in (_pair, _allow, _revoke, _forget, _list, _show):
    keys.command(_action.__name__.removeprefix("_"))(_action)
