from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _


class OwnPasswordView(SuccessMessageMixin, PasswordChangeView):
    template_name = "registration/own_password.html"
    success_url = reverse_lazy("password_change")
    success_message = _("Your password was changed.")
