import re
import subprocess
import sys

from tests.processes import CHECKOUT
from tests.small_study import write_files

ADMINISTRATOR = "from slangq.accounts.models import User; User.objects.create_superuser('first')"


def test_the_script_in_the_docs_goes_from_import_to_results(site, endpoint, tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/api.md").read_text(), re.S)
    write_files(tmp_path)
    endpoint.answer = lambda body: "shade"  # right for four of the eight public sentences
    site.skip_migrating().serve()
    site.run("shell", "--command", ADMINISTRATOR)
    site.run("profile", "add", "mock", "--base-url", endpoint.url)
    token = site.run("account", "token", "first").strip()
    variables = site.env | {"SLANGQ_URL": site.url, "SLANGQ_TOKEN": token, "MODEL": "mock"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert done.stderr == ""
    assert done.stdout.startswith("usages 12\nlabels 24\npublic 8\naccuracy 0.50 (")
