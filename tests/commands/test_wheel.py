import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["catalog", "evalsite", "reports", "runs", "usage"]


def test_the_wheel_holds_every_file_and_the_compiled_korean(tmp_path):
    source = tmp_path / "source"
    for name in [*PACKAGES, "templates"]:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__py*", "*.mo"))
    for name in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    files = {str(each.relative_to(source)) for each in source.glob("*/**/*") if each.is_file()}
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=source, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name.replace("evalsite/templates/", "templates/") for name in wheel.namelist()}
    assert {*files, "evalsite/locale/ko/LC_MESSAGES/django.mo"} - packed == set()
