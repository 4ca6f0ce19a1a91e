name: penta
version: "1"
description: Archives runs and briefs sub-agents, in repositories that use penta
