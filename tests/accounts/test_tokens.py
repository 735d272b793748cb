from slangq.accounts.models import ApiToken, User


def ask(client, secret):
    return client.get("/api/v1/account/", headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_shown_once_stored_hashed_and_revocable(client, pages, robin):
    own = pages(robin)
    secret = own.post("/account/tokens/", {"name": "laptop"}).context["secret"]
    assert secret not in own.get("/account/tokens/").text + own.get("/api/v1/tokens/").text
    assert secret.removeprefix("slangq_") not in str(ApiToken.objects.values().get())
    assert ask(client, secret).json()["username"] == "robin"
    own.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert ask(client, secret).status_code == 401


def test_a_token_ends_with_its_account(client, api, robin):
    secret = api(robin).post("/api/v1/tokens/", {"name": "script"}).json()["secret"]
    assert ask(client, secret).status_code == 200
    User.objects.update(is_active=False)
    assert ask(client, secret).status_code == 401


def test_nobody_revokes_another_s_token(api, pages, robin, administrator):
    api(robin)
    token = robin.api_tokens.get().pk
    assert api(administrator).delete(f"/api/v1/tokens/{token}/").status_code == 404
    assert pages(administrator).post(f"/account/tokens/{token}/revoke/").status_code == 404


def test_a_session_needs_its_csrf_token_in_the_api_too(pages, robin):
    client = pages(robin)
    client.handler.enforce_csrf_checks = True
    assert client.post("/api/v1/tokens/", {"name": "forged"}).status_code == 403
