// A failed apply overwrites the dependencies in state, so the schedule has to keep the order of the deletes.
import test from 'ava';
import type { Change } from '../../src/terraform/plan.js';
import { change, graphOf, scheduled } from './build.js';

/** The passes after an apply that left all these changes, and in which the update of `t.nic` may have failed. */
function retried(changes: Change[], inState: string[], edges: string[] = [], failed = ['t.nic']) {
  const retrying = new Set(changes.map(({ address }) => address.text));
  const stateGraph = graphOf(...inState);
  return scheduled({ changes, edges, stateGraph, retrying, failedUpdates: new Set(failed) }).passes;
}

const nic = change('t.nic', 'update');
const deposedAt = (address: string) => change(address, 'no-op', { deposed: ['k'] });
const createdFirst = (address: string) => change(address, 'replace', { createFirst: true });

test('a failed update is retried before what it used is deleted', (t) => {
  for (const old of [change('t.ip', 'delete'), deposedAt('t.ip'), createdFirst('t.ip')])
    t.deepEqual(retried([nic, old], ['t.nic > t.ip']), ['t.nic', 't.ip']);
});

test('an update that has not been tried still has its dependencies, and shares the pass', (t) => {
  t.deepEqual(retried([nic, change('t.ip', 'delete')], ['t.nic > t.ip'], [], []), ['t.ip t.nic']);
});

test('a delete waits, though another instance of its block is updated', (t) => {
  const changes = [nic, change('t.ip[0]', 'update'), change('t.ip[1]', 'delete')];
  t.deepEqual(retried(changes, ['t.nic > t.ip']), ['t.ip[0] t.nic', 't.ip[1]']);
});

test('a replacement that creates first waits for the update of what its old object used', (t) => {
  const changes = [createdFirst('t.vm'), change('t.ip', 'update')];
  t.deepEqual(retried(changes, ['t.vm > t.ip'], [], ['t.ip']), ['t.ip', 't.vm']);
});

test('an update is not put off because it has a deposed object', (t) => {
  const changes = [createdFirst('t.vm'), change('t.ip', 'update', { deposed: ['k'] })];
  t.deepEqual(retried(changes, ['t.vm > t.ip'], [], ['t.ip']), ['t.ip t.vm']);
});

test('a replacement does not wait for the update that needs its new object', (t) => {
  t.deepEqual(retried([nic, createdFirst('t.ip')], ['t.nic > t.ip'], ['t.nic > t.ip']), ['t.ip t.nic']);
});

test('a delete stays in the pass of a replacement whose old object has to outlive it', (t) => {
  const changes = [nic, change('t.ip', 'delete'), createdFirst('t.prefix'), change('t.key', 'delete')];
  const inState = ['t.nic > t.ip > t.prefix', 't.nic > t.key'];
  t.deepEqual(retried(changes, inState, ['t.nic > t.prefix']), ['t.ip t.nic t.prefix', 't.key']);
});

test('a deposed object that has to outlive a delete waits with it', (t) => {
  const changes = [nic, change('t.ip', 'delete'), deposedAt('t.prefix')];
  const inState = ['t.nic > t.ip > t.prefix'];
  t.deepEqual(retried(changes, inState, ['t.nic > t.prefix']), ['t.nic', 't.ip t.prefix']);
});

test('a delete does not wait for what still refers to its block, since Terraform keeps that order', (t) => {
  const changes = [nic, change('t.ip[0]', 'update'), change('t.ip[1]', 'delete')];
  t.deepEqual(retried(changes, ['t.nic > t.ip'], ['t.nic > t.ip']), ['t.ip[0] t.ip[1] t.nic']);
});

test('a delete does not wait if a change that refers to its block cannot wait with it', (t) => {
  const changes = [nic, change('t.ip[1]', 'delete'), change('t.user', 'replace')];
  t.deepEqual(retried(changes, ['t.nic > t.ip'], ['t.user > t.ip']), ['t.ip[1] t.nic t.user']);
});

test('what refers to the block of a delete waits with it', (t) => {
  const changes = [deposedAt('t.vm'), change('t.user'), change('t.disk[1]', 'delete')];
  t.deepEqual(retried(changes, ['t.vm > t.disk'], ['t.user > t.disk'], []), ['t.vm', 't.disk[1] t.user']);
});

test('a deposed object waits for the writes to what it no longer refers to', (t) => {
  for (const disk of [change('t.disk'), change('t.disk', 'update')]) {
    const changes = [deposedAt('t.vm'), disk];
    t.deepEqual(retried(changes, ['t.vm > t.disk'], [], []), ['t.disk', 't.vm']);
    t.deepEqual(retried(changes, ['t.vm > t.disk'], ['t.vm > t.disk'], []), ['t.disk t.vm']);
  }
});

test('a removed instance with a deposed object stays in the pass that refers to its block', (t) => {
  const changes = [nic, change('t.ip[1]', 'delete', { deposed: ['k'] })];
  t.deepEqual(retried(changes, ['t.nic > t.ip'], ['t.nic > t.ip']), ['t.ip[1] t.nic']);
  t.deepEqual(retried(changes, ['t.nic > t.ip']), ['t.nic', 't.ip[1]']);
});
