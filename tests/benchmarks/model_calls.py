"""600 model calls, 32 at a time, through `engine run --once`, against the least time that the endpoint needs.

python -m tests.benchmarks.model_calls [SECONDS_A_CALL]
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.fixtures.model import ModelServer
from tests.support.workspace import Workspace

CALLS, AT_A_TIME = 600, 32
PLAYBOOK = """
model: {{name: small, base_url: "{url}", concurrency: {at_a_time}}}
pipelines:
  books:
    source: {{file: books.csv, key: id}}
    steps:
      - ask: {{name: summary, question: "Worum geht es? {{{{ source.text }}}}"}}
"""

if __name__ == "__main__":
    delay = float(sys.argv[1]) if sys.argv[1:] else 0.5
    with tempfile.TemporaryDirectory() as folder, ModelServer(delay=delay) as llm:
        ws = Workspace(Path(folder)).playbook(PLAYBOOK.format(url=llm.url, at_a_time=AT_A_TIME))
        ws.write("books.csv", "id,text\n" + "".join(f"{number},{f'Wort{number} ' * 800}\n" for number in range(CALLS)))
        started = time.monotonic()
        engine = subprocess.Popen(ws.command("run", "--once"), stdout=subprocess.DEVNULL)
        used = os.wait4(engine.pid, 0)[2]
        seconds, floor = time.monotonic() - started, math.ceil(CALLS / AT_A_TIME) * delay
        print(f"{len(llm.requests)} calls, at most {llm.most_at_once} at a time, floor {floor:.1f} s")
        print(f"whole run: {seconds:.1f} s ({seconds / floor:.2f}x), {used.ru_utime + used.ru_stime:.1f} s of CPU")
        print(f"first request to last answer: {(llm.times[-1] + delay - llm.times[0]) / floor:.2f}x")
