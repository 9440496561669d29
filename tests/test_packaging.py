import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import msgspec
import zmq

ROOT = Path(__file__).parents[1]
SOURCES = [path for top in ("proto", "services", "clients") for path in (ROOT / top).rglob("*.py")]


def test_every_package_is_visible_to_the_import_linter():
    assert [path for path in SOURCES if not (path.parent / "__init__.py").exists()] == []


def test_the_pins_hold_no_addresses():
    pins = (ROOT / "constraints.txt").read_text().split()
    assert pins
    assert [pin for pin in pins if "==" not in pin or "/" in pin] == []


def test_the_wheel_holds_every_module_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    expected = {"/".join(path.relative_to(ROOT).parts[1:]) for path in SOURCES}
    assert expected <= set(zipfile.ZipFile(wheel).namelist())
    archive = zipfile.ZipFile(wheel)
    assert {"bardo_cli/reports/page.html.jinja", "bardo_cli/reports/page.css"} <= {
        *archive.namelist()
    }
    [metadata] = (archive.read(name) for name in archive.namelist() if name.endswith("/METADATA"))
    assert all(
        part in metadata for part in (b"Classifier: ", b"Requires-Dist: msgpack", b"# Bardo")
    )
    source = "import bardo_cli.main as m; print(m.__file__, flush=True); m.main()"
    done = subprocess.run(
        [sys.executable, "-c", source, "simulate", "--duration", "1s"],
        cwd=tmp_path,
        env={"PYTHONPATH": str(wheel)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.startswith(str(wheel))
    assert "daimon.appraisal" in done.stdout


def test_the_emitter_installs_alone_with_only_what_it_imports(tmp_path):
    light, whole = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT / "proto", ROOT)
    )
    assert {*light["dependencies"]} <= {*whole["dependencies"]}
    assert (light["version"], light["optional-dependencies"]["nats"]) == (
        whole["version"],
        whole["optional-dependencies"]["nats"],
    )
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path]
    subprocess.run([*build, ROOT / "proto"], check=True, capture_output=True)
    for package in (msgspec, zmq):
        folder = Path(package.__file__).parent
        for part in folder.parent.glob(f"*{folder.name}*"):
            (tmp_path / part.name).symlink_to(part)
    source = (
        "from bardo_proto import Emitter\nwith Emitter(connect='home') as e: e.emit({'type': 'x'})"
    )
    path = f"{next(tmp_path.glob('*.whl'))}:{tmp_path}"
    # With -S, nothing else that is installed can be imported.
    subprocess.run(
        [sys.executable, "-S", "-c", source], cwd=tmp_path, env={"PYTHONPATH": path}, check=True
    )
    assert [*(tmp_path / "home/spool").rglob("*")]
