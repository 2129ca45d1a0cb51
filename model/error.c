#include "model/error.h"

GQuark lnt_error_quark(void)
{
    return g_quark_from_static_string("lnt-error");
}
