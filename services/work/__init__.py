"""Jira, GitLab, Confluence and source code."""
