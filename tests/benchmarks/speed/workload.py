"""What every contestant does. Each is started with the server's address and the number of pages."""

import sys

AT_A_TIME = 32
ANSWER_SECONDS = 0.5
QUESTIONS = {
    "title": "What is the page's title?",
    "author": "Who wrote it?",
    "publisher": "Who publishes it?",
    "topic": "What is it about?",
}


def base_url():
    return sys.argv[1]


def urls():
    return [f"{base_url()}/page/{number}" for number in range(int(sys.argv[2]))]


def messages(markdown):
    questions = "\n".join(f"- {name}: {question}" for name, question in QUESTIONS.items())
    return [{"role": "user", "content": f"<page>\n{markdown}\n</page>\nAnswer as JSON:\n{questions}"}]
