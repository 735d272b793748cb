from django.contrib.auth import get_user

PASSWORD = "a long enough phrase"


def who(client):
    """The name that the client is signed in under, or an empty one."""
    return get_user(client).username


def sign_in(client, username="robin", password=PASSWORD, url="/sign-in/", **extra):
    return client.post(url, {"username": username, "password": password}, **extra)


def new_account(username):
    return {"username": username, "password1": PASSWORD, "password2": PASSWORD}
