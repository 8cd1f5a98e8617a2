// Reads the few OTEL_* variables that azstage has to know itself. The SDK reads all the others.

export type Protocol = 'http/protobuf' | 'http/json';

/** `problem` completes the words "No trace was sent:". */
export type Settings = { protocol: Protocol } | { problem: string } | { disabled: true };

/** Undefined unless OTEL_TRACES_EXPORTER asks for OTLP. */
export function traceSettings(env: NodeJS.ProcessEnv): Settings | undefined {
  const value = (name: string) => env[name]?.trim().toLowerCase() ?? '';
  const exporters = value('OTEL_TRACES_EXPORTER').split(/\s*,\s*/);
  if (!exporters.includes('otlp')) return undefined;
  if (value('OTEL_SDK_DISABLED') === 'true') return { disabled: true };

  const variableFor = (setting: string) =>
    [`OTEL_EXPORTER_OTLP_TRACES_${setting}`, `OTEL_EXPORTER_OTLP_${setting}`].find(value) ?? '';
  // The SDK would send to localhost in silence. The value is not shown, because it may hold a password.
  const endpoint = variableFor('ENDPOINT');
  if (endpoint && !(/^https?:\/\//.test(value(endpoint)) && URL.canParse(value(endpoint)))) {
    return { problem: `${endpoint} is not an http or https address.` };
  }
  const variable = variableFor('PROTOCOL');
  const protocol = value(variable) || 'http/protobuf';
  return protocol === 'http/protobuf' || protocol === 'http/json'
    ? { protocol }
    : { problem: `${variable} is "${protocol}", and azstage speaks only http/protobuf and http/json.` };
}
