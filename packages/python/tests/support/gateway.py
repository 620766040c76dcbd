"""Stands between a client and the real server, and fails as it is told to."""

import json
import threading

import httpx


class Gateway:
    def __init__(self, upstream):
        self.upstream = upstream
        self.url = None
        self.requests = []
        self.faults = []
        """One function for each of the next requests. Later requests pass."""
        self.closing = threading.Event()

    def handle(self, request):
        self.requests.append(request)
        (self.faults.pop(0) if self.faults else relay)(self, request)

    def forward(self, request):
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        url = self.upstream + request.path
        return httpx.request(request.command, url, headers=headers, content=request.body, verify=False)


def relay(gateway, request):
    response = gateway.forward(request)
    request.answer(response.status_code, response.headers["content-type"], response.content)


def lose_answer(gateway, request):
    gateway.forward(request)


def hang(gateway, _request):
    gateway.closing.wait()


def cut_answer(missing_bytes):
    def fault(gateway, request):
        response = gateway.forward(request)
        body = response.content
        request.answer(200, response.headers["content-type"], body[:-missing_bytes], length=len(body))

    return fault


def change_answer(change):
    def fault(gateway, request):
        answer = gateway.forward(request).json()
        change(answer)
        request.answer(200, "application/json", json.dumps(answer).encode())

    return fault


def answer_with(status, media_type="text/html", body=b"<html>"):
    return lambda _gateway, request: request.answer(status, media_type, body)


def refuse_with(status, code, **facts):
    problem = json.dumps({"code": code, "detail": "Refused.", **facts}).encode()
    return answer_with(status, "application/problem+json", problem)
