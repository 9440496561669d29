import subprocess
import sys
import zipfile
from pathlib import Path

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
