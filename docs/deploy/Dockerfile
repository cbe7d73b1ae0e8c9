# From the repository's top: docker build --file docs/deploy/Dockerfile --tag playbook-engine .
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell fonts-dejavu-core fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir '/source[workers,mastodon,bluesky]' && rm -rf /source

# A new volume takes its owner from the folder that it covers.
RUN useradd --create-home --uid 1000 engine && install --directory --owner engine /workspace/storage /workspace/public
USER engine
WORKDIR /workspace
ENV PYTHONUNBUFFERED=1
ENTRYPOINT ["engine"]
