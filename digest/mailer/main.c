/* lnt-analyze-mailer reads a packed LntMessage, and delivers it by SMTP or prints it as a MIME
 * message. If it fails, standard error holds the message of a GError for lnt-analyze to show. */
#include <gmime/gmime.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "digest/mailer/mailer.h"

static bool run(GError **error)
{
    g_autoptr(GMappedFile) input = g_mapped_file_new_from_fd(STDIN_FILENO, FALSE, error);
    if (!input)
        return false;
    g_autoptr(GBytes) packed = g_mapped_file_get_bytes(input);
    LntMessage message = {0};
    if (!lnt_message_unpack(packed, &message, error))
        return false;
    g_autoptr(LntMime) mime = lnt_mime_new(&message, error);
    if (!mime)
        return false;
    if (message.smtp)
        return lnt_smtp_send(&message, mime, error);
    return (fputs(mime->text->str, stdout) != EOF && fflush(stdout) == 0) ||
           lnt_fail(error, "cannot write the message");
}

int main(void)
{
    g_mime_init();
    g_autoptr(GError) error = NULL;
    if (run(&error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error->message);
    return EXIT_FAILURE;
}
