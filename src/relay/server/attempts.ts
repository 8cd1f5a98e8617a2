// Sends one call to its provider, and again for as long as azstage asks for that. Terraform gets only the last answer.
import type { ServerHttp2Stream } from 'node:http2';
import { withoutValues } from '../../secrets/provider-values.js';
import type { Call } from '../decide/traffic.js';
import { messageOf, success, type Answer, type GrpcRequest } from '../protocol/grpc.js';
import { errorsAt, FIELD, refusedWrite } from '../protocol/messages.js';
import type { FailedCall } from '../types.js';
import { unsentSummary } from '../unsent.js';
import type { Described } from './describe.js';
import type { Reply } from './engine.js';
import type { Provider } from './provider.js';
import type { SecretsSeen } from './secrets.js';
import type { Turns } from './turns.js';

/** The connection to the process of one provider configuration, such as `azurerm.hub`. */
export interface Channel {
  provider: Provider;
  configuration?: GrpcRequest;
  send(request: GrpcRequest, origin: ServerHttp2Stream): Promise<Answer>;
}

interface Exchange {
  call: Call & Described;
  request: GrpcRequest;
  origin: ServerHttp2Stream;
  channel: Channel;
}

interface Attempted {
  answer: Answer;
  failure?: Reply & { text: string };
}

export interface AttemptContext {
  turns: Turns;
  secrets: SecretsSeen;
  planning: boolean;
  /** Aborted when the command is interrupted or has ended. */
  signal: AbortSignal;
  /** Resolves to false at that same moment. */
  stopped: Promise<boolean>;
  ask(call: FailedCall): Promise<Reply>;
}

export async function withRetries(exchange: Exchange, context: AttemptContext): Promise<Answer> {
  const [{ call }, { turns, stopped }] = [exchange, context];
  let earlier: Answer | undefined;
  for (let attempt = 1; ; attempt++) {
    const turn = await turns.wait(call);
    if (turn !== 'go')
      return earlier ?? success(refusedWrite(unsentSummary(call.addresses[0] ?? call.type), turn.unsent));
    // A failed call stays in its lane until azstage has classified the error. A collision or throttling then already
    // counts for the next call.
    const { answer, failure } = await sendOnce(exchange, attempt, context).catch((error: unknown) => {
      turns.traffic.leave(call);
      throw error;
    });
    turns.traffic.leave(call, failure);
    if (failure?.next === 'earlier') return earlier ?? answer;
    if (failure?.next !== 'wait' || !(await Promise.race([failure.due, stopped]))) return answer;
    earlier = answer;
  }
}

async function sendOnce(
  { call, request, origin, channel }: Exchange,
  attempt: number,
  context: AttemptContext,
): Promise<Attempted> {
  const sentAt = performance.now();
  const answer = await channel.send(request, origin);
  const tookMs = Math.round(performance.now() - sentAt);
  // From here on the provider has answered, and Terraform must get that answer whatever goes wrong.
  try {
    const [message, { kind, type, marks, action }] = [messageOf(answer), call];
    const carrier = { provider: channel.provider, kind, type, marks };
    if (action !== 'read' || kind === FIELD.schemas.data) context.secrets.keep(carrier, message, FIELD.state);
    const found = errorsAt(message, call.errorField);
    if (found.length === 0 || context.signal.aborted) return { answer };

    context.turns.catchUp();
    for (const field of call.valueFields) context.secrets.keep(carrier, messageOf(request), field);
    const { addresses, mayRepeat, secrets, values } = call.failed(message);
    const hidden = context.planning ? values : undefined;
    const errors = found.map((error) => ({ ...withoutValues(error, hidden), address: addresses[0] }));
    secrets.push(await context.secrets.take());
    const reply = await context.ask({
      addresses,
      action,
      errors,
      mayRepeat,
      attempt,
      tookMs,
      secrets,
    });
    return {
      answer,
      failure: { ...reply, text: errors.map((it) => `${it.summary} ${it.detail}`).join('\n') },
    };
  } catch {
    return { answer };
  }
}
