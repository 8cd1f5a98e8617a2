#!/bin/bash
# The process of the scriptable provider. Node takes far longer to start than Terraform needs for a small plan,
# so the test's own process serves the calls (see processes.ts), and this one prints and exits when told to.

# An interrupt is Terraform's to handle.
trap '' INT
exec 3<>"/dev/tcp/127.0.0.1/${SCRIPTABLE_PORT:?The project needs the option scriptable}" || exit 1
printf '%s\t%s\t%s\t%s\n' "$$" "${PLUGIN_UNIX_SOCKET_DIR:-${TMPDIR:-/tmp}}" "$SCRIPTABLE_ACCOUNT" "$0" >&3
while IFS= read -r order <&3; do
  case $order in
    'stdout '*) printf '%s\n' "${order#* }" ;;
    'stderr '*) printf '%s\n' "${order#* }" >&2 ;;
    'exit '*) exit "${order#* }" ;;
  esac
done
