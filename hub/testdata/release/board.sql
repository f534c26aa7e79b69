-- An invented board. The other files in this folder were written from it by the first
-- release's program, and must not be regenerated:
--   hub ingest of this board as the run "board", and of 31 blocks, of which the first
--   was later done, as the run "big"; then hub notify --forward. forwarded.txt has the
--   source and the id of each event that the pipeline got.
CREATE TABLE tasks (id TEXT PRIMARY KEY, title TEXT, status TEXT, created_at INTEGER);
CREATE TABLE task_events (id INTEGER PRIMARY KEY, task_id TEXT, run_id INTEGER, kind TEXT, payload TEXT, created_at INTEGER);
INSERT INTO tasks VALUES
  ('t_done', 'Sweep the floor', 'done', 1767225600), ('t_new', 'Wash the windows', 'ready', 1767225600),
  ('t_parked', 'Paint the door', 'blocked', 1767225600), ('t_lifted', 'Fix the lock', 'ready', 1767225600),
  ('t_stuck', 'Order a key', 'blocked', 1767225600);
INSERT INTO task_events (task_id, kind, payload, created_at) VALUES
  ('t_done', 'completed', NULL, 1767225601),
  ('t_new', 'created', '{"status": "ready"}', 1767225602),
  ('t_parked', 'blocked', '{"reason": "not yet", "status": "blocked", "actor": "user"}', 1767225603),
  ('t_lifted', 'blocked', '{"reason": "no screws"}', 1767225604),
  ('t_lifted', 'unblocked', NULL, 1767225605),
  ('t_stuck', 'blocked', '{"reason": "which shop?"}', 1767225606);
