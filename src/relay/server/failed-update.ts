// When an update fails, the older plugin SDK returns the values that it was asked to write, and Terraform saves them.
// A refresh corrects what Azure reads back, but not a password: the next plan would be empty, and the old password
// would stay. Providers on the newer framework return the prior state, and the relay does the same for the older ones.
import { mayRepeat } from '../decide/repeat.js';
import { messageOf, success, type Answer, type GrpcRequest } from '../protocol/grpc.js';
import { errorsAt, FIELD, numberAt, withoutField } from '../protocol/messages.js';
import { valueIn } from '../protocol/values.js';

/** The answer to an update. Given an error and no object, Terraform keeps the prior state. */
export function keepingPriorState(request: GrpcRequest, answer: Answer): Answer {
  try {
    const message = messageOf(answer);
    const hasFailed = errorsAt(message, FIELD.writeDiagnostics).length > 0;
    if (!hasFailed || numberAt(message, FIELD.legacyTypeSystem) !== 1) return answer;
    // An update that returned another id has made a new object, which state must not lose.
    const prior = valueIn(messageOf(request), FIELD.request.prior);
    if (!mayRepeat('update', prior, valueIn(message, FIELD.state))) return answer;
    return { ...answer, body: success(withoutField(message, FIELD.state)).body };
  } catch {
    // An answer that cannot be read is Terraform's to judge.
    return answer;
  }
}
