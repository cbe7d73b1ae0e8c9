"""Every question to a model passes through here: stored answers, limits, retries, the breaker and the call log."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import timedelta, tzinfo
from typing import NamedTuple

from engine.base.errors import EngineError, ItemError, Unavailable
from engine.base.files import digest
from engine.base.retry import RetryPolicy
from engine.base.secrets import redact, redact_message, without_credentials
from engine.core.item import Values
from engine.core.messages import Message
from engine.services.model.answers import JSON_MODES, UnusableReply, correction, read_answer, request_parts
from engine.services.model.breaker import Breaker, save_breakers
from engine.services.model.budget import TokenBudget, estimate_tokens
from engine.services.model.burst import Burst
from engine.services.model.call import Connections, call, read_key
from engine.services.model.failures import endpoint_problem, question_error
from engine.services.model.protocol import QUESTION_FAILURES, TEMPORARY_FAILURES, Request, Response
from engine.services.model.question import Answer, Question, Refusal, TooLong
from engine.services.model.rate_limiter import RateLimiter
from engine.services.model.schemas import as_sent
from engine.services.model.settings import ModelSettings
from engine.services.model.truncation import TruncationDetector
from engine.store import Store
from engine.store.caller import Caller
from engine.store.calls import Call, Calls

_RETRIES = RetryPolicy(first_delay=0.6, max_delay=60)
_USUAL_ANSWER_TOKENS = 1000


@dataclass(frozen=True)
class _Endpoint:
    """The limits that all questions to one address share."""

    fingerprint: str
    limiter: RateLimiter
    budget: TokenBudget
    burst: Burst


@dataclass(frozen=True)
class _Job:
    """A question that has no stored answer, with all that its attempts need."""

    question: Question
    fingerprint: str
    settings: ModelSettings
    caller: Caller
    zone: tzinfo
    endpoint: _Endpoint
    breaker: Breaker


class _SchemaUse(NamedTuple):
    """What decides whether a way of asking for JSON works."""

    base_url: str
    model: str | None
    has_many_unions: bool


class ModelGateway:
    def __init__(self, store: Store, remote: Callable[[Request], Awaitable[Response | None]] | None = None) -> None:
        self.remote = remote
        """Makes a call on a worker, or returns None if this process has to make it."""
        self._store, self._calls, self._connections = store, Calls(store.db), Connections()
        self._endpoints: dict[str, _Endpoint] = {}
        self._breakers: dict[str, Breaker] = {}
        """By the model's settings as JSON."""
        self._blocked_by: dict[Caller, str] = {}
        """The key of the breaker for which a caller waits."""
        self._detectors = defaultdict[tuple[str, str | None], TruncationDetector](TruncationDetector)
        self._json_modes = defaultdict[_SchemaUse, int](int)
        """The index in JSON_MODES of the mode that last worked."""

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def ask(self, question: Question, settings: ModelSettings, caller: Caller, zone: tzinfo) -> Answer:
        """Return the answer. Raise Unavailable if the item should wait, and ItemError if the question is at fault."""
        fingerprint = _fingerprint(question, settings)
        stored = self._calls.reply(caller, fingerprint)
        if stored is None and question.earlier_wording:
            earlier = replace(question, messages=question.earlier_wording)
            stored = self._calls.reply(caller, _fingerprint(earlier, settings))
        if stored is not None:
            return read_answer(stored, question, str(settings.name))
        read_key(settings.key_variable)  # This registers the key as a secret, so that the next line removes it.
        messages = [{**message, "content": without_credentials(message["content"])} for message in question.messages]
        if settings.context and estimate_tokens(messages) > settings.context:
            raise TooLong(
                Message(
                    "model.exceeds_context",
                    "The question has about {tokens:,} tokens, and the model's `context` is {context:,}. "
                    "Shorten the prompt or the record.",
                    tokens=estimate_tokens(messages),
                    context=settings.context,
                )
            )
        endpoint, breaker = self._endpoint(settings.base_url), self._breaker(settings, caller)
        job = _Job(replace(question, messages=messages), fingerprint, settings, caller, zone, endpoint, breaker)
        # A question stays admitted between its attempts, so that a struggling endpoint gets fewer requests.
        async with endpoint.limiter.admission(question.priority, breaker.concurrency):
            try:
                breaker.check(self._store.clock.now())
                answer = await self._ask_with_retries(job)
            except Unavailable:
                self._blocked_by[caller] = settings.model_dump_json()
                raise
            finally:
                save_breakers(self._store, caller.playbook, self._breakers.values())
        if endpoint.limiter.has_queue:
            await endpoint.burst.wait_for_end()  # Sending the waiting questions is more urgent than using an answer.
        return answer

    def _breaker(self, settings: ModelSettings, caller: Caller) -> Breaker:
        key = settings.model_dump_json()
        if (earlier := self._blocked_by.pop(caller, key)) != key:
            self._breakers.pop(earlier, None)  # The settings were changed, so the failure of the old ones is obsolete.
        return self._breakers.setdefault(key, Breaker(settings))

    def _endpoint(self, base_url: str) -> _Endpoint:
        if base_url not in self._endpoints:
            fingerprint, clock = digest(base_url), self._store.clock
            latest = self._calls.latest(fingerprint)
            idle = max(0, (clock.now() - latest).total_seconds()) if latest else math.inf
            budget = TokenBudget(self._calls, fingerprint, clock)
            self._endpoints[base_url] = _Endpoint(fingerprint, RateLimiter(idle), budget, Burst())
        return self._endpoints[base_url]

    async def _ask_with_retries(self, job: _Job) -> Answer:
        question, settings = job.question, job.settings
        use = _SchemaUse(settings.base_url, settings.name, as_sent(question.schema or {}).has_many_unions)
        attempt, mode, min_tokens = 1, 0, 0
        follow_up: list[dict[str, str]] = []
        while True:
            mode = max(mode, self._json_modes[use])
            body = {**settings.parameters(), **request_parts(question, JSON_MODES[mode])}
            body["messages"] += follow_up
            response, answer = await self._attempt(job, body, min_tokens)
            failure, may_retry = response.failure, attempt < settings.max_attempts
            if failure is None or failure in QUESTION_FAILURES:
                job.breaker.record_answer(self._store.clock.now())
            if failure is None and question.schema:
                # Only now is it clear that an earlier mode was at fault, and not this question.
                self._json_modes[use] = max(mode, self._json_modes[use])
            if answer:
                return answer
            if _may_object_to_format(response, body):
                mode, min_tokens = mode + 1, 0
                continue
            if failure is None and question.schema and response.text.strip() and not follow_up and may_retry:
                follow_up = correction(response.text, response.detail, question)
                # Ollama makes room for a follow-up by dropping whole messages, and then counts fewer tokens.
                min_tokens = response.input_tokens or 0
            elif _is_retryable(response) and may_retry:
                await asyncio.sleep(_RETRIES.delay(attempt))
            else:
                raise self._error(job, response)
            attempt += 1

    async def _attempt(self, job: _Job, body: Values, min_tokens: int) -> tuple[Response, Answer | None]:
        """Make and record one request. If there is neither a failure nor an answer, `detail` says why."""
        settings, endpoint, answer = job.settings, job.endpoint, None
        answer_tokens = settings.max_tokens or settings.max_completion_tokens or _USUAL_ANSWER_TOKENS
        expected_tokens = estimate_tokens(body["messages"]) + answer_tokens
        async with endpoint.budget.reservation(expected_tokens, settings.tokens_per_day, job.zone):
            if not self.remote:
                self._connections.client(settings.base_url)  # The slow import must not shorten the spacing.
            await endpoint.limiter.wait_for_turn(settings.spacing)
            job.breaker.check(self._store.clock.now())
            response = await self._send(_request(job, body))
            counted, detector = response.input_tokens, self._detectors[settings.base_url, settings.name]
            if counted and (counted < min_tokens or detector.was_truncated(body["messages"], counted)):
                detail = Message(
                    "model.detail.truncated",
                    "its server read only {tokens:,} tokens of it, and needs a larger context",
                    tokens=counted,
                )
                response = replace(response, failure="too_long", detail=detail)
            if not response.failure:
                try:
                    answer = read_answer(response.text, job.question, str(settings.name))
                except UnusableReply as problem:
                    response = replace(response, detail=problem.message)
            self._calls.add(job.caller, _call_record(job, body, response))
        if response.retry_after and _RETRIES.can_sleep(response.retry_after):
            endpoint.limiter.pause(response.retry_after)
        return response, answer

    async def _send(self, request: Request) -> Response:
        response = await self.remote(request) if self.remote else None
        return response or await call(request, self._connections)

    def _error(self, job: _Job, response: Response) -> EngineError:
        """Return the error for a question's last attempt, and tell the breaker if the endpoint is at fault."""
        if response.failure is None:
            message = Message(
                "model.unusable_answer",
                "The model's answer cannot be used: {detail}. Try again, or change the prompt or the model.",
                detail=response.detail,
            )
            return ItemError(message) if job.question.schema else Refusal(message)
        if response.failure in QUESTION_FAILURES:
            return question_error(response)
        now = self._store.clock.now()
        message = redact_message(endpoint_problem(response, job.settings, on_workers=self.remote is not None))
        if not _is_retryable(response):
            pause = max(timedelta(seconds=response.retry_after or 0), job.settings.breaker.pause)
            return job.breaker.open(message, now, pause)
        if response.failure == "outage" and job.breaker.fails_alone((job.caller, job.fingerprint)):
            return ItemError(
                Message(
                    "model.fails_alone",
                    "The model answers other questions, but keeps failing on this one ({detail}). "
                    "Shorten the prompt or the record, or raise `timeout`.",
                    detail=response.detail,
                )
            )
        return job.breaker.record_failure(message, now)


def _fingerprint(question: Question, settings: ModelSettings) -> str:
    """Return the key under which answers are stored. If it changed between releases, all would be asked again."""
    return digest([settings.parameters(), question.messages, question.schema, question.partial])


def _is_retryable(response: Response) -> bool:
    return response.failure in TEMPORARY_FAILURES and _RETRIES.can_sleep(response.retry_after)


def _may_object_to_format(response: Response, body: Values) -> bool:
    """Return True if the request asked for JSON, and the endpoint refused it without naming another cause."""
    if "response_format" not in body:
        return False
    if response.failure == "setting":
        return not any(name in response.detail for name in body.keys() - {"model", "messages", "response_format"})
    return response.failure in ("format", "rejected")


def _request(job: _Job, body: Values) -> Request:
    return Request(
        base_url=job.settings.base_url,
        key_variable=job.settings.key_variable,
        timeout=job.settings.timeout.total_seconds(),
        body=body,
        priority=job.question.priority,
        spacing=job.settings.spacing,
    )


def _call_record(job: _Job, body: Values, response: Response) -> Call:
    prompt, prices = job.question.prompt, job.settings.prices
    input_tokens, output_tokens = response.input_tokens or 0, response.output_tokens or 0
    if response.text and not input_tokens + output_tokens:
        # Some endpoints count no tokens, and the daily limit has to hold there too.
        input_tokens, output_tokens = estimate_tokens(body["messages"]), estimate_tokens([{"content": response.text}])
    return Call(
        question=job.fingerprint,
        endpoint=job.endpoint.fingerprint,
        model=redact(str(job.settings.name)),
        prompt_name=prompt.name if prompt else None,
        prompt_version=prompt.version if prompt else None,
        prompt_hash=prompt.hash if prompt else None,
        request=body,
        reply=response.text or None,
        error=response.detail or response.failure,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cost=(input_tokens * prices.input + output_tokens * prices.output) / 1e6 if prices else None,
        seconds=response.seconds,
    )
