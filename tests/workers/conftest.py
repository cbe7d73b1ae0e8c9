from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def meanwhile():
    """Runs a function in a thread, and gives its future."""
    with ThreadPoolExecutor() as threads:
        yield threads.submit


@pytest.fixture
def drafts(ws, llm, redis):
    """Writes a playbook whose items each ask the model once."""
    from tests.support.shop import shop

    def write(count=1, model=""):
        ws.write("prompts/post_v1.txt", "Schreibe über {{ source.title }}.")
        top = f'{redis.setting}model: {{name: stub, base_url: "{llm.url}", {model}}}'
        return shop(ws, count, top=top, steps=("generate: {prompt: post_v1}", "check", "approve", "publish"))

    llm.reply = lambda request: f"Lesenswert: {request['messages'][-1]['content'].removeprefix('Schreibe über ')}"
    return write
