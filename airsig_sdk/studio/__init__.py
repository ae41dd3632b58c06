"""The operator's page.

`server` listens, `access` decides who is heard, and `api` turns requests into calls on the `workbench`.
A take gets its purpose when it begins (`takes`), on the page's pad or in one of the camera `feeds`. Once it
is signed, the `take_queue` hands it to `enrolments`, `attempt_outcomes` or a `collection`, and keeps
the outcome for the page.
"""
