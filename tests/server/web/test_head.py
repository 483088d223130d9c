import httpx


def test_head_answers_as_get_does_without_the_body(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        paths = client.get("/openapi.json").json()["paths"]
        assert not any("head" in verbs for verbs in paths.values())
        readable = [path.replace("{id}", "example-nile") for path, verbs in paths.items() if "get" in verbs]
        for path in *readable, "/", "/sign-in", "/openapi.json", "/static/icon.svg":
            # A body after HEAD would spoil the next reply on this connection.
            head, get = client.head(path), client.get(path)
            assert (head.status_code, head.content) == (get.status_code, b""), path
            assert head.headers.get("content-type") == get.headers.get("content-type")
            assert path == "/metrics" or head.headers["content-length"] == get.headers["content-length"]
        assert client.head("/api/v1/fits/path").status_code == 405
        assert 'method="HEAD",route="/api/v1/datasets/{id}",status="200"' in client.get("/metrics").text
