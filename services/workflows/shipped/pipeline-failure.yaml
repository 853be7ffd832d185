description: Tells you when a pipeline of yours fails, and offers a ticket with the error and related code.

trigger:
  event: gitlab.pipeline_failed
  when:
    mine: yes

states:
  - name: tell
    say: |-
      🔴 **{{ title }}**
      Failed jobs: {{ jobs }}
      {{ error }}
      {{ url }}

  - name: code
    tool: search_code
    optional: yes
    arguments:
      query: "{{ error or jobs }}"
      limit: 2
    failed: ticket

  - name: ticket
    tool: create_ticket
    optional: yes
    arguments:
      issue_type: Bug
      title: "{{ title }}"
      description: |-
        {{ url }}
        Failed jobs: {{ jobs }}
        {{ error }}

        {{ code }}
