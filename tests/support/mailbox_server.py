"""A real SMTP server on loopback, and a strict reader of what it receives."""
import asyncio
import email
import email.policy
import ssl
import subprocess
import threading

from aiosmtpd.smtp import SMTP, AuthResult


class Mail:
    """A message that the standard parser has read without defects."""

    def __init__(self, raw):
        self.raw = raw.encode() if isinstance(raw, str) else raw
        assert self.raw.isascii()
        assert max(map(len, self.raw.splitlines())) <= 998
        self.message = email.message_from_bytes(self.raw, policy=email.policy.strict)
        assert self.message.get_content_type() == "multipart/alternative"
        text, html = self.message.iter_parts()
        assert (text.get_content_type(), html.get_content_type()) == ("text/plain", "text/html")
        self.text, self.html = text.get_content(), html.get_content()
        self.subject = str(self.message["Subject"])
        for part in self.message.walk():
            assert not part.defects and not any(header.defects for header in part.values())


def make_certificate(folder, name="IP:127.0.0.1"):
    """Returns a self-signed certificate's file, and a server's context that presents it."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", "/CN=test",
                    "-addext", f"subjectAltName={name}", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context


class MailboxServer:
    """Set `refuse_data` to a reply, or add to `unknown` addresses, to make it refuse."""

    def __init__(self, starttls=None, tls=None, password=None):
        self.envelopes, self.logins, self.unknown = [], [], set()
        self.refuse_data, self.password = None, password
        self.loop = asyncio.new_event_loop()

        def session():
            return SMTP(self, hostname="test", loop=self.loop, tls_context=starttls,
                        authenticator=self.authenticate, auth_required=bool(password))
        self.server = self.loop.run_until_complete(
            self.loop.create_server(session, "127.0.0.1", 0, ssl=tls))
        self.address = f"127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        self.url = f"{'smtps' if tls else 'smtp'}://{self.address}"
        self.thread = threading.Thread(target=self.loop.run_forever)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.server.close()
        tasks = asyncio.all_tasks(self.loop)
        for task in tasks:
            task.cancel()
        if tasks:
            self.loop.run_until_complete(asyncio.wait(tasks))
        self.loop.close()

    def authenticate(self, server, session, envelope, mechanism, data):
        self.logins.append(data.login.decode())
        return AuthResult(success=data.password.decode() == self.password, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.refuse_data:
            return self.refuse_data
        self.envelopes.append(envelope)
        return "250 OK"

    @property
    def mails(self):
        return [Mail(envelope.content) for envelope in self.envelopes]
