// What azstage adds to a command that it only hands to Terraform.
import { goal, median, must, TOOLS, usersProject, type Bench } from './measure.js';

export async function passThrough(bench: Bench) {
  const runs = bench.runs ?? 41;
  const p = await usersProject(bench, { files: { 'main.tf': 'output "greeting" { value = "hello" }' } });
  await must(p.terraform('apply', '-auto-approve'));
  const times = { terraform: [] as number[], azstage: [] as number[] };
  const outputs = new Set<string>();
  for (let turn = 0; turn < runs; turn++) {
    for (const name of ['terraform', 'azstage'] as const) {
      const { durationMs, exitCode, stdout } = await TOOLS[name](p, 'output', '-json');
      times[name].push(durationMs);
      outputs.add(`${exitCode} ${stdout}`);
    }
  }
  const [terraform, azstage] = Object.values(times).map((all) => Math.round(median(all)));
  console.log(`\nPass-through, output -json (median of ${runs})`);
  console.table({ terraform: { ms: terraform }, azstage: { ms: azstage } });
  goal(`at most 80 ms added: ${azstage - terraform} ms`, outputs.size === 1 && azstage - terraform <= 80);
}
