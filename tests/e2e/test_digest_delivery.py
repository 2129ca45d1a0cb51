"""How a digest is delivered. Every test names its own sendmail command or server on loopback."""
import getpass
import shutil
import subprocess

import pytest

from histories import history
from mailbox_server import Mail, MailboxServer, make_certificate
from program import BINARY

SEND = ("digest", "--send", "--to", "ann@example.org")
PASSWORD = "LNT_ANALYZE_SMTP_PASSWORD"


@pytest.fixture(autouse=True)
def one_regression(lnt):
    lnt.env.pop(PASSWORD, None)
    lnt("import", lnt.write_rows("runs.csv", history(steps={("t3", 30): 1.2})))


def test_smtp_delivers_once_and_again_after_a_refusal(lnt):
    with MailboxServer() as server:
        send = (*SEND, "--to", "Bob Größe <bob@example.org>", "--sender", "ci@example.org",
                "--smtp", server.url)
        server.refuse_data = "451 try later"
        assert "451" in lnt.error(*send)
        server.refuse_data, server.unknown = None, {"bob@example.org"}
        assert "550" in lnt.error(*send)
        assert server.mails == []

        server.unknown = set()
        assert lnt(*send) == ""
        assert lnt(*send) == ""
    [envelope], [mail] = server.envelopes, server.mails
    assert envelope.mail_from == "ci@example.org"
    assert envelope.rcpt_tos == ["ann@example.org", "bob@example.org"]
    assert mail.message["To"].addresses[1].display_name == "Bob Größe"
    assert mail.message["Date"] and mail.message["Message-ID"]
    assert mail.subject.startswith("[lnt-analyze] 1 regression on m: t3 +")
    assert "t3" in mail.text and "t3" in mail.html
    assert mail.raw.count(b"\n") == mail.raw.count(b"\r\n")


def test_starttls_is_verified_before_the_password_is_sent(lnt):
    certificate, context = make_certificate(lnt.folder)
    with MailboxServer(starttls=context, password="sesame") as server:
        send = (*SEND, "--smtp", f"smtp://ci%40lab@{server.address}")
        assert "--ca-file" in lnt.error(*send, env={PASSWORD: "sesame"})
        assert "never sent" in lnt.error(*send, "--no-tls", env={PASSWORD: "sesame"})
        assert "no password" in lnt.error(*send)
        message = lnt.error(*SEND, "--smtp", f"smtp://ci:sesame@{server.address}")
        assert PASSWORD in message and "sesame" not in message
        assert server.logins == []

        send += ("--ca-file", certificate)
        message = lnt.error(*send, env={PASSWORD: "barley"})
        assert "check the password" in message and "barley" not in message
        lnt(*send, "--password-file", lnt.write("password", "sesame\r\n"))
    assert server.logins == ["ci@lab", "ci@lab"] and len(server.mails) == 1


@pytest.mark.full
def test_the_login_defaults_to_the_sender(lnt):
    certificate, context = make_certificate(lnt.folder)
    with MailboxServer(starttls=context, password="sesame") as server:
        lnt(*SEND, "--sender", "CI <ci@example.org>", "--smtp", server.address,
            "--ca-file", certificate, env={PASSWORD: "sesame"})
    assert server.logins == ["ci@example.org"] and len(server.mails) == 1


@pytest.mark.full
def test_a_certificate_for_another_name_is_refused(lnt):
    certificate, context = make_certificate(lnt.folder, "DNS:other.example")
    with MailboxServer(starttls=context) as server:
        assert "subject name" in lnt.error(*SEND, "--smtp", server.url, "--ca-file", certificate)
        assert server.mails == []
        lnt(*SEND, "--smtp", server.url, "--no-tls")
    assert len(server.mails) == 1


@pytest.mark.full
def test_smtps(lnt):
    certificate, context = make_certificate(lnt.folder)
    with MailboxServer(tls=context) as server:
        assert "certificate" in lnt.error(*SEND, "--smtp", server.url)
        lnt(*SEND, "--smtp", server.url, "--ca-file", certificate)
    assert len(server.mails) == 1


def test_sendmail_gets_the_message_and_its_failure_is_not_recorded(lnt):
    assert "status 75" in lnt.error(*SEND, "--sendmail", "exit 75")
    assert "signal 9" in lnt.error(*SEND, "--sendmail", "kill -9 $$")
    lnt(*SEND, "--sendmail", "cat >> sent")
    lnt(*SEND, "--sendmail", "cat >> sent")
    raw = (lnt.folder / "sent").read_bytes()
    assert raw.count(b"\nSubject:") == 1 and b"\r" not in raw
    assert Mail(raw).message["From"].addresses[0].username == getpass.getuser()


def test_addresses_come_from_the_configuration(lnt):
    assert "nobody" in lnt.error("digest", "--send", "--sendmail", "cat > sent")
    lnt.write("lnt-analyze.ini", "[mail]\nto = team@example.org\nsender = ci@example.org\n")
    message = Mail(lnt("digest")).message
    assert (message["To"], message["From"]) == ("team@example.org", "ci@example.org")
    assert Mail(lnt("digest", "--to", "ann@example.org")).message["To"] == "ann@example.org"


@pytest.mark.parametrize("options, cause", [
    (("--to", "bob@example.org\nBcc: eve@example.org"), "not a list of mail addresses"),
    (("--sender", "a@example.org, b@example.org"), "one sender"),
    (("--smtp", "127.0.0.1"), "not both"),
    (("--no-tls",), "need --smtp"),
    (("--format", "html"), "no --format"),
])
def test_bad_options_send_nothing(lnt, options, cause):
    assert cause in lnt.error(*SEND, "--sendmail", "cat > sent", *options)
    assert not (lnt.folder / "sent").exists()


def test_digests_started_at_once_send_one_mail(lnt):
    started = [lnt.start(*SEND, "--sendmail", "sleep 0.3; cat >> sent") for _ in range(3)]
    assert [process.wait() for process in started] == [0, 0, 0]
    assert (lnt.folder / "sent").read_text().count("\nSubject:") == 1


def test_an_import_during_delivery_is_neither_held_up_nor_lost(lnt):
    rows = history(nights=31, steps={("t3", 30): 1.2, ("t5", 31): 1.3})
    lnt.write_rows("next.csv", [row for row in rows if row["revision"] == 31])
    lnt(*SEND, "--sendmail", f"'{BINARY}' import next.csv")
    assert "t5" in Mail(lnt("digest")).subject


@pytest.mark.full
def test_the_installed_program_finds_its_mailer(lnt):
    prefix = lnt.folder / "moved"
    for folder in "cli", "digest/mailer":
        subprocess.run(["cmake", "--install", BINARY.parent / folder, "--prefix", prefix],
                       check=True, capture_output=True)

    def digest():
        return subprocess.run([prefix / "bin/lnt-analyze", "digest"], cwd=lnt.folder, env=lnt.env,
                              capture_output=True, text=True)
    assert "t3" in Mail(digest().stdout).subject
    shutil.rmtree(prefix / "libexec")
    assert "lnt-analyze-mailer" in digest().stderr


@pytest.mark.parametrize("arguments, message", [
    (["--sendmail", " "], "--sendmail is empty"),
    (["--sendmail", "cat", "--no-tls"], "need --smtp"),
    (["--sendmail", "kill -9 $$"], "ended with signal 9"),
    (["--smtp", "smtp://127.0.0.1:1", "--password-file", "absent"], "cannot read the password"),
])
def test_a_failed_delivery_keeps_the_news(lnt, arguments, message):
    assert message in lnt.error(*SEND, *arguments)
    assert "t3" in lnt("digest", "--format", "text")
